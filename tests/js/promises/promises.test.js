import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { broken, ofHelp, ofSchema, ofWit } from "./statements.js";
import { SURFACES, promised } from "./surface.js";

for (const [surface, today] of Object.entries(SURFACES)) {
  it(`keeps every promise in tests/promises/${surface}.txt`, async () => {
    assert.ok(promised(surface).length > 0);
    assert.deepEqual(broken(promised(surface), await today()), []);
  });
}

/** Each edit is a text and what replaces it. */
function judges(statements, source, { breaking, compatible }) {
  for (const edit of [...breaking, ...compatible]) {
    assert.ok(source.includes(edit[0]), edit[0]);
    const lost = broken(statements(source), statements(source.replace(...edit)));
    assert.equal(lost.length > 0, breaking.includes(edit), edit.join(" to "));
  }
}

describe("a breaking change is told from a compatible one", () => {
  it("in a WIT", () => {
    const source = `package a:b@1.0.0;
      interface clock { now: func() -> s64; }
      interface memory {
        use faults.{fault};
        /// A hit.
        record hit { id: string, score: f64 }
        enum kind { a, b }
        recall: func(query: string) -> result<hit, fault>;
      }
      world all { import clock; export memory; }`;
    judges(ofWit, source, {
      breaking: [
        ["@1.0.0", "@2.0.0"],
        ["score: f64", "score: f32"],
        ["score: f64", "score: f64, rank: option<u32>"],
        ["a, b", "a, b, c"],
        ["recall:", "search:"],
        ["query: string", "query: string, limit: u32"],
        ["import clock;", "import clock; import files;"],
        ["now:", "zone: func() -> string; now:"],
        ["export memory;", ""],
      ],
      compatible: [
        ["@1.0.0", "@1.1.0"],
        ["A hit.", "One result; {new} words."],
        ["score: f64 }", "score: f64,\n}"],
        ["recall:", "record page { next: string } list: func() -> page; recall:"],
      ],
    });
  });

  it("in a schema", () => {
    const source = `{"type": "object", "required": ["query"], "properties": {
      "query": {"type": "string", "description": "Words"},
      "limit": {"type": "integer", "minimum": 1, "maximum": 50},
      "kind": {"type": "string", "enum": ["a", "b"]},
      "tags": {"type": "array", "items": {"type": "boolean"}}}}`;
    judges((json) => ofSchema("tool", JSON.parse(json)), source, {
      breaking: [
        ['"limit"', '"most"'],
        ['["query"]', '["query", "limit"]'],
        ["50", "49"],
        ['"minimum": 1', '"minimum": 2'],
        [', "b"', ""],
        ['"description": "Words"', '"enum": ["Words"]'],
        ["boolean", "string"],
      ],
      compatible: [
        ['["query"]', "[]"],
        ["50", "100"],
        ['"b"', '"b", "c"'],
        [', "enum": ["a", "b"]', ""],
        ["Words", "Text"],
        ['"tags"', '"scope": {"type": "string"}, "tags"'],
      ],
    });
  });

  it("in a command", () => {
    const source = `Usage: mymem export [OPTIONS] [SCOPE]

Arguments:
  [SCOPE]  Which

Options:
  -o, --output <FILE>    Where
      --format <FORMAT>  How [possible values: jsonl, markdown]
      --dry-run          Only count
`;
    judges((help) => ofHelp("mymem export", help), source, {
      breaking: [
        ["--output", "--file"],
        ["-o, ", "    "],
        [", markdown", ""],
        ["--dry-run", "--dry-run <BOOL>"],
        ["[OPTIONS] [SCOPE]", "[OPTIONS] <SCOPE>"],
        ["[OPTIONS]", "[OPTIONS] --output <FILE>"],
        ["  [SCOPE]  Which\n", ""],
      ],
      compatible: [
        ["markdown", "markdown, csv"],
        ["<FILE>    Where", "<PATH>    The file"],
        ["Only count\n", "Only count\n      --quiet  Say nothing\n"],
      ],
    });
  });
});
