// Turns each kind of interface into statements, of which a compatible change falsifies none.

/**
 * @typedef {object} Schema
 * @property {string | string[]} [type]
 * @property {Record<string, Schema>} [properties]
 * @property {string[]} [required]
 * @property {Schema} [items]
 * @property {unknown[]} [enum]
 * @property {number} [minimum]
 * @property {number} [maximum]
 */

/**
 * The promises that today's statements no longer keep.
 * @param {string[]} promises
 * @param {string[]} today
 */
export function broken(promises, today) {
  return promises.filter((promise) => !today.some((statement) => keeps(statement, promise)));
}

/**
 * The same words keep a promise, and so do a wider range, fewer requirements, and any text in place of a choice.
 * @param {string} statement
 * @param {string} promise
 */
function keeps(statement, promise) {
  if (statement === promise || statement === promise.replace(/ takes ".*"$/, " takes any text")) return true;
  const [now, then] = [statement, promise].map((line) => /^(.* (ranges over|requires only)) \[(.*)\]$/.exec(line));
  if (!now || !then || now[1] !== then[1]) return false;
  const [items, promised] = [now[3], then[3]].map((list) => list.split(", ").filter(Boolean));
  return now[2] === "requires only"
    ? items.every((item) => promised.includes(item))
    : Number(items[0]) <= Number(promised[0]) && Number(items[1]) >= Number(promised[1]);
}

/**
 * @param {string} path
 * @param {Schema} schema
 * @returns {string[]}
 */
export function ofSchema(path, { type = [], properties, required = [], items, enum: cases, minimum, maximum }) {
  const range = `ranges over [${minimum ?? -Infinity}, ${maximum ?? Infinity}]`;
  const takes = (/** @type {string} */ name) => {
    if (name === "string") return cases?.map((value) => `takes "${value}"`) ?? ["takes any text"];
    if (name === "object") return [`requires only [${required.join(", ")}]`];
    return name === "number" || name === "integer" ? [`takes ${name}s`, range] : [`takes ${name}s`];
  };
  return [
    ...[type].flat().flatMap((name) => takes(name).map((statement) => `${path} ${statement}`)),
    ...Object.entries(properties ?? {}).flatMap(([name, schema]) => ofSchema(`${path}.${name}`, schema)),
    ...(items ? ofSchema(`${path}[]`, items) : []),
  ];
}

/**
 * The component model matches types exactly, so each definition is one statement. A host must provide every import,
 * so the list of those is one too.
 * @param {string} source
 */
export function ofWit(source) {
  const text = source
    .replaceAll(/\/\/.*/g, "")
    .replaceAll(/\s+/g, " ")
    .replaceAll(/, ?(?=[})])|(?<=[{(]) | (?=[})])/g, "");
  const imports = [...text.matchAll(/\bimport ([\w-]+);/g)].map(([, name]) => name);
  const statements = [...text.matchAll(/package \S+@\d+|\bexport [\w-]+(?=;)/g)].map(([statement]) => statement);
  for (const [, name, body] of text.matchAll(/\binterface ([\w-]+) \{((?:[^{}]|\{[^{}]*\})*)\}/g)) {
    const definitions = (body.replaceAll(/\buse [^;]*;/g, "").match(/[^ ;{}][^;{}]*(?:\{[^}]*\})?/g) ?? []).map(
      (definition) => `${name}: ${definition}`,
    );
    const functions = [...body.matchAll(/([\w-]+): func/g)].map(([, called]) => called);
    statements.push(
      ...definitions,
      ...(imports.includes(name) ? [`${name} requires only [${functions.join(", ")}]`] : []),
    );
  }
  return [...statements, `a host requires only [${imports.join(", ")}]`];
}

/**
 * One command, from its `--help`. The options that all commands share are stated once, for `mymem` itself.
 * @param {string} command
 * @param {string} help
 */
export function ofHelp(command, help) {
  const own = command === "mymem" ? help : help.replace(/^Common options:\n(?:(?: .*)?\n)*/m, "");
  const usage = /^Usage: (.*)/m.exec(help)?.[1] ?? "";
  const needed = (usage.match(/--\S+ <\S+>|<\S+>/g) ?? []).map((word, index) =>
    word.startsWith("--") ? word.split(" ")[0] : `argument ${index + 1}`,
  );
  const statements = [`${command} requires only [${needed.join(", ")}]`];
  let position = 0;
  for (const entry of own.split(/\n(?= {2}[-<[]| {6}--|\S)/)) {
    const [, short, flag, value, argument] = /^ +(?:(?:(-\w), )?(--[\w-]+)( <)?|([<[]))/.exec(entry) ?? [];
    if (flag === "--help" || (!flag && !argument)) continue;
    const cases = /\[possible values: (.*?)\]/.exec(entry)?.[1].split(", ");
    const forms = value || argument ? (cases?.map((name) => `takes "${name}"`) ?? ["takes any text"]) : ["is a switch"];
    const names = flag ? [flag, short].filter(Boolean) : [`argument ${++position}`];
    statements.push(...names.flatMap((name) => forms.map((form) => `${command} ${name} ${form}`)));
  }
  return statements;
}
