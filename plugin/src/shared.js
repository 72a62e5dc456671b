// OpenClaw evaluates the plugin's modules several times in one process, so what they share lives on `globalThis`.

/**
 * @template T
 * @param {string} name
 * @param {() => T} create
 * @returns {T}
 */
export function shared(name, create) {
  const slots = /** @type {Record<symbol, T>} */ (/** @type {unknown} */ (globalThis));
  return (slots[Symbol.for(`mymem.${name}`)] ??= create());
}

/**
 * A map that forgets its oldest entries.
 * @template T
 * @extends {Map<string | undefined, T>}
 */
export class Recent extends Map {
  /**
   * @override
   * @param {string | undefined} key Nothing is kept under a missing key.
   * @param {T} value
   */
  set(key, value) {
    if (key === undefined) return this;
    this.delete(key);
    if (this.size >= 2000) this.delete(this.keys().next().value);
    return super.set(key, value);
  }
}
