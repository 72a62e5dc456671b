// One household's gateway, with hosted models, two agents and Telegram. Each test builds on those before it.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { OpenClaw, ROOT, injected } from "../support/openclaw.js";
import { Services, freshText, textOf } from "../support/services.js";
import { until } from "../support/until.js";

const [OWNER, GUEST, GROUP] = [1001, 1002, -100500];
const KEY = "sk-dashscope-test";
const BEES = {
  quote: "I keep three beehives behind the barn",
  summary: "The user keeps three beehives behind the barn",
};
const PEANUTS = { quote: "我对花生过敏", summary: "用户对花生过敏" };
const CANOE = { quote: "I own a green canoe", summary: "The user owns a green canoe" };
const OBOE = { quote: "I play the oboe", summary: "The user plays the oboe" };
const KILN = { quote: "I have a pottery kiln", summary: "The user has a pottery kiln" };
const TANDEM = { quote: "I have a tandem bicycle", summary: "The user has a tandem bicycle" };
const PARROT = { quote: "I have a parrot called Pixel", summary: "The user has a parrot called Pixel" };
const SECRET = { quote: "I have a hidden telescope", summary: "The user has a hidden telescope" };
const LESSON = { quote: "check the frames before adding a super", text: "Inspect the frames before adding a super" };
const IN_CHINESE = {
  quote: "From now on, answer in Chinese",
  summary: "From now on, answer in Chinese",
  category: "preferences",
  standing: true,
};
const DECISION = { quote: "We decided to use drip lines on the slope", text: "Use drip lines on the slope" };
const OPEN_LOOP = { quote: "I still need to price a second valve", text: "Price a second valve" };
const WINE = {
  quote: "I keep my wine in the Quillfeather cellar",
  summary: "The user's wine is in the Quillfeather cellar",
};
const HOTEL = {
  quote: "Where should we stay in Ljubljana?",
  text: "I recommend the Hotel Lipovec, behind the botanical garden.",
};
const FERRY = {
  quote: "Which ferry goes to the island?",
  text: "Take the Kittiwake ferry from the north pier to the island.",
};
const CAKE = {
  quote: "Which bakery should make the birthday cake?",
  text: "Order the birthday cake from the Marzolino bakery.",
};
const ECHO = { quote: WINE.quote, text: "Noted: you keep your wine in the Quillfeather cellar." };
const HOTEL_QUESTION = "What was that hotel you recommended in Ljubljana?";
const CAKE_QUESTION = "Which bakery did you suggest for the birthday cake?";
/** The shortest that OpenClaw allows. */
const IDLE_MINUTES = 1;
const IDLE_GROUP = GROUP - 1;
const BEES_QUESTION = "How many beehives do I keep behind the barn?";
const PEANUTS_QUESTION = "我对花生过敏吗？";

describe("a configured gateway", () => {
  let services, openclaw, idleSince;

  /** The documented three-model configuration, plus keys that only the TypeScript MyMem knew. */
  const configure = (tools, retrieval) =>
    openclaw.configure({
      tools,
      session: { resetByType: { group: { mode: "idle", idleMinutes: IDLE_MINUTES } } },
      agents: { ownership: "explicit", entries: { main: {}, shop: { workspace: join(openclaw.home, "shop") } } },
      bindings: [{ agentId: "main", match: { channel: "telegram" } }],
      commands: { ownerAllowFrom: [`telegram:${OWNER}`] },
      channels: { telegram: services.telegramChannel(OWNER, GUEST) },
      plugins: {
        load: { paths: [ROOT] },
        allow: ["mymem", "telegram"],
        slots: { memory: "mymem" },
        entries: {
          mymem: {
            enabled: true,
            hooks: { allowConversationAccess: true },
            config: {
              embedding: {
                baseURL: `${services.url}/memory/compatible-mode/v1`,
                apiKey: "${MEMORY_API_KEY}",
                model: "text-embedding-v4",
              },
              llm: { baseURL: "${LLM_API_URL}", apiKey: "${LLM_API_KEY}", model: "${LLM_API_MODEL}" },
              retrieval: {
                rerankEndpoint: `${services.url}/memory/compatible-api/v1/reranks`,
                rerankApiKey: { source: "env", provider: "default", id: "MEMORY_API_KEY" },
                rerankModel: "qwen3-rerank",
                hardMinScore: 0.55,
                ...retrieval,
              },
              tuningPreset: "balanced",
              mdMirror: { enabled: false },
              noSuchKey: [1, 2],
            },
          },
        },
      },
    });

  const callTool = async (name, args) => {
    return toolResult(await openclaw.say(`CALL ${name} ${JSON.stringify(args)} END`, "agent:main:tools"));
  };
  const offeredTools = (turn) =>
    turn.tools.map((tool) => tool.function.name).filter((name) => name.startsWith("mymem"));
  const assertSeesNothing = (turn) =>
    assert.doesNotMatch(freshText(turn), /keeps three beehives|用户对花生过敏|Inspect the frames/);
  const toolResult = ({ messages }) => textOf(messages.findLast(({ role }) => role === "tool"));
  const filesHolding = (text) =>
    readdirSync(join(openclaw.home, ".mymem"), { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name)).includes(text))
      .map(({ name }) => name);
  /** Waits until a search finds a text, so that its absence from a prompt means something. */
  const searchable = (text) =>
    until(`"${text}" to be kept`, async () => (await openclaw.mymem("recall", text)).stdout.includes(text));

  before(async () => {
    services = await Services.start({
      facts: [BEES, PEANUTS, CANOE, OBOE, KILN, TANDEM, PARROT, SECRET, IN_CHINESE, WINE],
      replies: [HOTEL, FERRY, CAKE, ECHO],
      lessons: [LESSON],
      decisions: [DECISION],
      openLoops: [OPEN_LOOP],
    });
    // Not DASHSCOPE_API_KEY: on seeing that, OpenClaw tries to download its Qwen provider.
    const variables = {
      MEMORY_API_KEY: KEY,
      LLM_API_URL: `${services.url}/memory/v1`,
      LLM_API_KEY: "sk-llm-test",
      LLM_API_MODEL: "extractor",
    };
    openclaw = await OpenClaw.create(services, variables);
    configure({});
    await openclaw.start();
  });

  after(async () => {
    await openclaw?.destroy();
    services?.stop();
  });

  it("starts with keys that it does not know, and warns about them", async () => {
    await until("the warning", () => openclaw.log.includes("noSuchKey"));
  });

  it("captures an English and a Chinese fact, and reflects on /reset", async () => {
    await openclaw.say(`${BEES.quote}. Last year taught me to ${LESSON.quote}.`);
    await openclaw.say(`${PEANUTS.quote}。`);
    await openclaw.client.send("agent:main:main", "/reset");
    await openclaw.remembered(BEES.summary);
    await openclaw.remembered(PEANUTS.summary);
    const isReflection = ({ body }) =>
      body.messages && textOf(body.messages[0]).startsWith("You review a conversation");
    const reflection = await until("the reflection", () => services.requests.find(isReflection));
    assert.deepEqual([reflection.key, reflection.body.model], ["sk-llm-test", "extractor"]);
    assert.equal(services.requests.find(({ path }) => path.endsWith("/embeddings")).key, KEY);
  });

  it("lets the model store, recall, update and check", async () => {
    const stored = await callTool("mymem_store", { text: "Locker 48 at the swimming pool is mine", tags: '["sport"]' });
    const { memories } = JSON.parse((await openclaw.mymem("recall", "swimming pool locker", "--json")).stdout);
    const id = memories[0].id.slice(0, 8);
    assert.ok(stored.includes(id), stored);
    assert.match(
      await callTool("mymem_recall", { query: "swimming pool locker" }),
      new RegExp(`${id}.*Locker 48`, "s"),
    );
    await callTool("mymem_update", { memoryId: id, text: "Locker 52 at the swimming pool is mine" });
    const recalled = await callTool("mymem_recall", { query: "swimming pool locker" });
    assert.match(recalled, /Locker 52/);
    assert.doesNotMatch(recalled, /Locker 48/);
    assert.match(await callTool("mymem_doctor", {}), /text-embedding-v4/);
    assert.deepEqual(offeredTools(services.turns.at(-1)).sort(), [
      "mymem_doctor",
      "mymem_forget",
      "mymem_history",
      "mymem_link",
      "mymem_recall",
      "mymem_store",
      "mymem_update",
    ]);
  });

  it("names the right category for an old one", async () => {
    assert.match(
      await callTool("mymem_store", { text: "We chose drip lines", category: "decision" }),
      /decision.*events/s,
    );
  });

  it("injects what the assistant said only once a compaction has taken it from the model", async () => {
    const [session, question] = ["agent:main:ferry", "Which ferry to the island did you tell me to take?"];
    await openclaw.say(FERRY.quote, session);
    await searchable("Kittiwake");
    assert.doesNotMatch(freshText(await openclaw.say(question, session)), /Kittiwake/);
    assert.match(await openclaw.command("/compact", session), /Compacted/);
    const turn = await openclaw.say(question, session);
    assert.ok(!turn.messages.some((message) => message.role === "assistant" && textOf(message) === FERRY.text));
    assert.match(injected(turn, "memories"), /Kittiwake/);
  });

  it("shows a conversation's history to the owner, and not to a guest or a group", async () => {
    await openclaw.say(HOTEL.quote, "agent:main:trip");
    await openclaw.command("/new", "agent:main:trip");
    await searchable("Lipovec");
    const call = 'CALL mymem_history {"query":"hotel"} END';
    assert.match(await callTool("mymem_history", { query: "hotel" }), /Lipovec/);
    assert.match(await callTool("mymem_history", { since: "yesterday" }), /Ljubljana/);
    assert.doesNotMatch(toolResult(await openclaw.telegram(GUEST, call)), /Lipovec/);
    assert.doesNotMatch(toolResult(await openclaw.telegram(OWNER, call, GROUP)), /Lipovec/);
  });

  it("does not repeat to a group what its conversation still holds", async () => {
    await openclaw.telegram(GUEST, CAKE.quote, IDLE_GROUP);
    const call = 'CALL mymem_recall {"query":"bakery"} END';
    await until("the group's passage", async () =>
      /Marzolino/.test(toolResult(await openclaw.telegram(GUEST, call, IDLE_GROUP))),
    );
    assert.doesNotMatch(injected(await openclaw.telegram(GUEST, CAKE_QUESTION, IDLE_GROUP), "memories"), /Marzolino/);
    idleSince = Date.now();
  });

  it("erases a fact's words from every file, with the assistant's echo of them", async () => {
    await openclaw.say(`${WINE.quote}.`, "agent:main:wine");
    await openclaw.command("/new", "agent:main:wine");
    await openclaw.remembered(WINE.summary);
    assert.ok((await callTool("mymem_history", { query: "wine cellar" })).includes(ECHO.text));
    const { memories } = JSON.parse((await openclaw.mymem("list", "--limit", "100", "--json")).stdout);
    const { id } = memories.find(({ summary }) => summary === WINE.summary);
    await callTool("mymem_forget", { memoryId: id, hard: true });
    // The index holds the word in lower case, and may have cut its ending.
    assert.deepEqual(filesHolding("uillfeath"), []);
  });

  it("goes on when the sidecar is killed, and captures the turn afterwards", async () => {
    // Frozen first, so that the turn is certain to be unacknowledged when it dies.
    const sidecar = openclaw.sidecar();
    process.kill(sidecar, "SIGSTOP");
    try {
      await openclaw.say(`${CANOE.quote}.`, "agent:main:faults");
      await until("the turn to be spooled", () => readdirSync(join(openclaw.home, ".mymem/spool")).length > 0);
    } finally {
      process.kill(sidecar, "SIGKILL");
    }
    await openclaw.remembered(CANOE.summary);
    await until("the spool to empty", () => readdirSync(join(openclaw.home, ".mymem/spool")).length === 0);
  });

  for (const [health, fact] of [
    ["down", OBOE],
    ["hanging", KILN],
  ]) {
    it(`goes on while the models are ${health}, and captures the turn afterwards`, async () => {
      const earlier = services.requests.length;
      services.health = health;
      try {
        await openclaw.say(`${fact.quote}.`, `agent:main:${health}`);
        await until("an attempt to extract", () =>
          services.requests.slice(earlier).some(({ body }) => body.model === "extractor"),
        );
        const recall = async () => injected(await openclaw.say(BEES_QUESTION, `agent:main:${health}`), "memories");
        assert.match(await until("recall by keyword", recall), /three beehives/);
      } finally {
        services.recover();
      }
      await openclaw.remembered(fact.summary);
    });
  }

  it("keeps incognito text, keys and erased words out of its home", async () => {
    const { key } = await openclaw.client.request("sessions.create", { agentId: "main", incognito: true });
    await openclaw.say(`${SECRET.quote}.`, key);
    await openclaw.stop();
    assert.notDeepEqual(filesHolding("beehives"), []);
    for (const text of ["telescope", KEY, "sk-llm-test", "uillfeath"]) assert.deepEqual(filesHolding(text), [], text);
  });

  describe("after a restart with the three-tool whitelist", () => {
    before(async () => {
      // With a long deadline, an empty prompt cannot be the work of a slow machine.
      configure({ allow: ["mymem_recall", "mymem_update", "mymem_doctor"] }, { deadlineMs: 14_000 });
      await openclaw.start();
    });

    it("puts the memory and the reflection in a related question's prompt", async () => {
      const turn = await openclaw.say(BEES_QUESTION);
      assert.ok(injected(turn, "memories").includes(BEES.summary), freshText(turn));
      // A line of the reflection that the handoff holds is not repeated.
      assert.ok((injected(turn, "reflection") + injected(turn, "handoff")).includes(LESSON.text), freshText(turn));
      assert.ok(injected(await openclaw.say(PEANUTS_QUESTION), "memories").includes(PEANUTS.summary));
      assert.equal(services.requests.find(({ path }) => path.endsWith("/reranks")).key, KEY);
    });

    it("puts a hotel that only the assistant named in the owner's prompt, and in no guest's or group's", async () => {
      assert.match(injected(await openclaw.say(HOTEL_QUESTION, "agent:main:trip"), "memories"), /Hotel Lipovec/);
      assert.doesNotMatch(JSON.stringify(await openclaw.telegram(GUEST, HOTEL_QUESTION)), /Lipovec/);
      assert.doesNotMatch(JSON.stringify(await openclaw.telegram(OWNER, HOTEL_QUESTION, GROUP)), /Lipovec/);
    });

    it("finds that hotel with mymem_recall, for the owner only", async () => {
      const call = 'CALL mymem_recall {"query":"hotel in Ljubljana"} END';
      assert.match(toolResult(await openclaw.say(call, "agent:main:hotel")), /Hotel Lipovec/);
      assert.doesNotMatch(toolResult(await openclaw.telegram(GUEST, call)), /Lipovec/);
      assert.doesNotMatch(toolResult(await openclaw.telegram(OWNER, call, GROUP)), /Lipovec/);
    });

    it("recalls nothing for an unrelated question", async () => {
      assert.equal(injected(await openclaw.say("What is the capital of Mongolia?"), "memories"), "");
    });

    it("recalls for the owner on Telegram too", async () => {
      assert.ok(injected(await openclaw.telegram(OWNER, BEES_QUESTION), "memories").includes(BEES.summary));
    });

    it("shows neither to a second agent, a guest or a group", async () => {
      for (const question of [BEES_QUESTION, PEANUTS_QUESTION]) {
        assertSeesNothing(await openclaw.say(question, "agent:shop:main"));
        assertSeesNothing(await openclaw.telegram(GUEST, question));
        assertSeesNothing(await openclaw.telegram(OWNER, question, GROUP));
      }
      const { messages } = await openclaw.telegram(GUEST, 'CALL mymem_recall {"query":"beehives barn"} END');
      assert.doesNotMatch(textOf(messages.findLast(({ role }) => role === "tool")), /three beehives/);
    });

    it("remembers a guest's fact for that guest only", async () => {
      const question = "What is my parrot called?";
      await openclaw.telegram(GUEST, `${PARROT.quote}.`);
      await until("the guest's memory", async () =>
        injected(await openclaw.telegram(GUEST, question), "memories").includes("Pixel"),
      );
      assert.doesNotMatch(injected(await openclaw.telegram(OWNER, question), "memories"), /Pixel/);
    });

    it("does not offer mymem_store, and still captures", async () => {
      const turn = await openclaw.say(`${TANDEM.quote}.`);
      assert.deepEqual(offeredTools(turn).sort(), ["mymem_doctor", "mymem_recall", "mymem_update"]);
      await openclaw.remembered(TANDEM.summary);
    });

    it("lists, explains, forgets and restores with /mymem, in English and Chinese", async () => {
      const session = "agent:main:commands";
      const command = (words) => openclaw.command(`/mymem ${words}`, session);
      const recalls = async (question, { summary }) =>
        injected(await openclaw.say(question, session), "memories").includes(summary);
      for (const [question, fact, [list, why, forget, undo], forgotten] of [
        [BEES_QUESTION, BEES, ["list beehives", "why", "forget", "undo"], /^Forgot/],
        [PEANUTS_QUESTION, PEANUTS, ["列表 花生", "为什么", "忘记", "撤销"], /^已忘记/],
      ]) {
        assert.ok(await recalls(question, fact));
        assert.ok((await command(why)).includes(fact.quote));
        const [id] = (await command(list))
          .split("\n")
          .find((line) => line.includes(fact.summary))
          .split(" ");
        assert.match(await command(`${forget} ${id}`), forgotten);
        assert.ok(!(await recalls(question, fact)));
        await command(undo);
        assert.ok(await recalls(question, fact));
      }
      await command("pause");
      assert.match(await command("状态"), /已暂停/);
      await command("恢复");
      assert.match(await command("status"), /Capture: on/);
    });

    it("answers /mymem on Telegram for the owner in private only", async () => {
      assert.match(await openclaw.telegramCommand(OWNER, "/mymem list beehives"), /three beehives/);
      assert.match(await openclaw.telegramCommand(OWNER, "/mymem list beehives", GROUP), /Only the owner/);
      assert.doesNotMatch(await openclaw.telegramCommand(GUEST, "/mymem list beehives"), /three beehives/);
    });

    it("gives a standing instruction to every later prompt of its author", async () => {
      await openclaw.say(`${IN_CHINESE.quote}.`, "agent:main:instruction");
      const instructions = async (turn) => injected(await turn, "instructions");
      await until("the instruction", async () => /Chinese/.test(await instructions(openclaw.say("Name a river."))));
      assert.match(await instructions(openclaw.telegram(OWNER, "What is the capital of Peru?")), /Chinese/);
      assert.equal(await instructions(openclaw.telegram(GUEST, "What is the capital of Chile?")), "");
    });

    it("hands a conversation's decisions and open loops to the next", async () => {
      const session = "agent:main:garden";
      await openclaw.say(`${DECISION.quote}. ${OPEN_LOOP.quote}.`, session);
      await openclaw.command("/new", session);
      const handoff = await until("the handoff", async () =>
        injected(await openclaw.say("Carry on.", session), "handoff"),
      );
      assert.match(handoff, /drip lines.*second valve/s);
    });

    it("injects what was said before an idle reset into the very next prompt", async () => {
      // The tests in between usually take longer than this.
      await sleep(Math.max(0, idleSince + IDLE_MINUTES * 60_000 + 1000 - Date.now()));
      assert.match(injected(await openclaw.telegram(GUEST, CAKE_QUESTION, IDLE_GROUP), "memories"), /Marzolino/);
    });

    it("runs the command line as `openclaw mymem`, with its exit status", async () => {
      const { status, stdout, stderr } = await openclaw.cli("mymem", "recall", "beehives", "--limit", "1", "--json");
      assert.equal(status, 0, stderr);
      assert.deepEqual(
        JSON.parse(stdout).memories.map(({ summary }) => summary),
        [BEES.summary],
      );
      const wrong = await openclaw.cli("mymem", "recall", "--no-such-flag");
      assert.equal(wrong.status, 2);
      assert.match(wrong.stderr, /--no-such-flag/);
    });
  });
});
