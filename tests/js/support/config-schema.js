// config.schema.json, as flat lists.
import { readFileSync } from "node:fs";

/**
 * @typedef {object} Schema The part of JSON Schema that the config uses.
 * @property {string | string[]} type
 * @property {string} description
 * @property {Record<string, Schema>} [properties]
 * @property {unknown} [default]
 * @property {string[]} [enum]
 * @property {number} [minimum]
 * @property {number} [maximum]
 * @property {boolean} [writeOnly] It is a secret.
 */

/** @type {Schema} */
export const SCHEMA = JSON.parse(readFileSync(new URL("../../../config.schema.json", import.meta.url), "utf8"));

/**
 * Every key below a section, by its dotted name.
 * @param {Schema} section
 * @returns {[string, Schema][]}
 */
export function keysOf(section, prefix = "") {
  return Object.entries(section.properties ?? {}).flatMap(([name, schema]) =>
    schema.properties ? keysOf(schema, `${prefix}${name}.`) : [[prefix + name, schema]],
  );
}
