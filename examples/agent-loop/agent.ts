// A chat loop with memory: it recalls before each reply, and captures after it.
//
// Run `node agent.ts` with Node 24, and type. `mymem` must be on the PATH. OPENAI_BASE_URL, OPENAI_API_KEY and
// OPENAI_MODEL name any chat model with OpenAI's API.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";

type Message = { role: "user" | "assistant"; text: string };
type Response = { result?: { context?: string }; error?: { message: string } };

const { OPENAI_BASE_URL = "https://api.openai.com/v1", OPENAI_API_KEY = "", OPENAI_MODEL } = process.env;
const caller = { agent: "main", session: randomUUID() };
const mymem = spawn("mymem", ["rpc"], { stdio: ["pipe", "pipe", "inherit"] });
mymem.stdin.on("error", () => {}); // `call` reports that it has stopped.
const responses = createInterface(mymem.stdout)[Symbol.asyncIterator]();

/** Calls MyMem over JSON-RPC. A memory fault is reported, and the chat goes on. */
async function call(method: string, args: object = {}) {
  mymem.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: randomUUID(), method, params: { caller, args } })}\n`);
  const { done, value } = await responses.next();
  const { result = {}, error }: Response = done ? { error: { message: "it has stopped" } } : JSON.parse(value);
  if (error) console.error(`mymem: ${error.message}`);
  return result;
}

/** Asks the chat model. */
async function complete(conversation: Message[]) {
  const messages = conversation.map(({ role, text }) => ({ role, content: text }));
  const response = await fetch(`${OPENAI_BASE_URL}/chat/completions`, {
    method: "POST",
    headers: { "content-type": "application/json", authorization: `Bearer ${OPENAI_API_KEY}` },
    body: JSON.stringify({ model: OPENAI_MODEL, messages }),
  });
  if (!response.ok) throw new Error(`the chat model answered ${response.status}: ${await response.text()}`);
  const { choices } = (await response.json()) as { choices: { message: { content: string } }[] };
  return choices[0].message.content;
}

const history: Message[] = [];
for await (const prompt of createInterface(process.stdin)) {
  if (!prompt.trim()) continue;

  // Recall. The context is for this request alone, so it stays out of the history.
  const { context = "" } = await call("hook.prompt-build", { prompt, messages: history.slice(-6) });
  const reply = await complete([...history, { role: "user", text: `${context}\n\n${prompt}`.trim() }]);
  console.log(reply);

  // Capture.
  const turn: Message[] = [
    { role: "user", text: prompt },
    { role: "assistant", text: reply },
  ];
  await call("hook.turn-end", { messages: turn, success: true });
  history.push(...turn);
}

// The conversation is over: reflect on it, and finish the waiting work.
await call("hook.reset", { reason: "new" });
await call("maintain");
mymem.stdin.end();
