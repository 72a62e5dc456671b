// The two agent loops of examples/, each run twice against the real binary and a scripted chat model.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { delimiter, dirname, join } from "node:path";
import { it } from "node:test";
import { promisify } from "node:util";
import { ROOT } from "../support/openclaw.js";
import { Services, textOf } from "../support/services.js";
import { BINARY, Home } from "./product.js";

const LOOPS = { "agent.py": process.env.MYMEM_TEST_PYTHON ?? "python3", "agent.ts": process.execPath };

for (const [file, interpreter] of Object.entries(LOOPS)) {
  it(`${file} recalls in one run what it was told in an earlier one`, async (context) => {
    const services = await Services.start({});
    const home = new Home(context);
    context.after(() => services.stop());
    const PATH = [dirname(BINARY), process.env.PATH].join(delimiter);
    const env = { ...home.env, PATH, OPENAI_BASE_URL: `${services.url}/v1`, OPENAI_MODEL: "chat" };
    const chat = (lines) => {
      const running = promisify(execFile)(interpreter, [join(ROOT, "examples/agent-loop", file)], { env });
      running.child.stdin.end(lines.join("\n"));
      return running;
    };

    const first = await chat(["My bicycle lock is the orange one by the boiler.", "", "我的猫叫团子。"]);
    assert.deepEqual([first.stdout, first.stderr], ["ack\nack\n", ""]);
    await chat(["Where is my bicycle lock?", "我的猫叫什么？"]);

    const [lock, cat] = services.requests.slice(-2).map(({ body }) => body.messages.map(textOf));
    assert.match(lock.at(-1), /<mymem-memories>.*by the boiler/s);
    assert.match(cat.at(-1), /团子/);
    assert.equal(cat[0], "Where is my bicycle lock?");
  });
}
