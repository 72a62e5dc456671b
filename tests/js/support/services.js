// The paid services of a gateway, scripted on one loopback port: its chat model, MyMem's models and Telegram.
import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { crc32 } from "node:zlib";

export const textOf = ({ content }) =>
  typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("");

/** The user messages that the model has not answered yet, without OpenClaw's own context message. */
export function freshText({ messages }) {
  const fresh = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
  const texts = fresh.filter(({ role }) => role === "user").map(textOf);
  return texts.filter((text) => !text.includes("<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>")).join("\n");
}

export class Services {
  /** Every model request, as `{ path, key, body }`. */
  requests = [];
  /** The texts that the bot sent on Telegram. */
  sent = [];
  /** How MyMem's own models, under `/memory`, behave: "up", "down" or "hanging". */
  health = "up";
  #script;
  #server = createServer((request, response) => this.#handle(request, response));
  #updates = [];
  #held = [];
  #serial = 0;

  /**
   * The script's `facts`, `lessons`, `decisions` and `openLoops` are found wherever their quote occurs in a conversation.
   * Its `replies` are the agent's answers to the messages that hold their quote, outside what MyMem injected.
   */
  static async start(script) {
    const services = new Services();
    services.#script = script;
    await once(services.#server.listen(0, "127.0.0.1"), "listening");
    services.port = services.#server.address().port;
    services.url = `http://127.0.0.1:${services.port}`;
    return services;
  }

  /** The requests of agent turns, as opposed to MyMem's. */
  get turns() {
    return this.requests.filter(({ body }) => body.tools).map(({ body }) => body);
  }

  recover() {
    this.health = "up";
    for (const response of this.#held.splice(0)) response.destroy();
  }

  /** OpenClaw's config for a bot on this server, which answers these senders in private and anyone in a group. */
  telegramChannel(...senders) {
    return {
      enabled: true,
      botToken: "999:test",
      apiRoot: this.url,
      dmPolicy: "allowlist",
      allowFrom: senders.map(String),
      groupPolicy: "open",
      groups: { "*": { requireMention: false } },
    };
  }

  /** `fields` are further fields of Telegram's message. */
  queueTelegram(sender, text, group, fields) {
    const id = ++this.#serial;
    const from = { id: sender, is_bot: false, first_name: `User ${sender}` };
    const chat = group ? { id: group, type: "supergroup", title: "Family" } : { id: sender, type: "private" };
    const entities = text.startsWith("/")
      ? [{ type: "bot_command", offset: 0, length: text.split(" ")[0].length }]
      : [];
    this.#updates.push({
      update_id: id,
      message: { message_id: id, date: Math.floor(Date.now() / 1000), from, chat, text, entities, ...fields },
    });
  }

  stop() {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  async #handle(request, response) {
    const raw = Buffer.concat(await request.toArray().catch(() => [])).toString();
    const body = raw.startsWith("{") ? JSON.parse(raw) : {};
    const [path] = request.url.split("?");
    const json = (value, status = 200) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(value));
    if (path.startsWith("/bot")) return json({ ok: true, result: await this.#telegram(path.split("/").pop(), body) });
    this.requests.push({ path, key: request.headers.authorization?.replace("Bearer ", ""), body });
    if (path.startsWith("/memory") && this.health === "down") return response.destroy();
    if (path.startsWith("/memory") && this.health === "hanging") return this.#held.push(response);
    if (path.endsWith("/embeddings"))
      return json({ data: body.input.map((text, index) => ({ index, embedding: embed(text) })) });
    if (path.endsWith("/reranks")) {
      const score = (text) => embed(text).reduce((sum, value, index) => sum + value * query[index], 0);
      const query = embed(body.query);
      return json({ results: body.documents.map((text, index) => ({ index, relevance_score: score(text) })) });
    }
    if (!path.endsWith("/chat/completions")) return json({ error: "unknown path" }, 404);
    const message = { role: "assistant", ...this.#answer(body) };
    const finish_reason = message.tool_calls ? "tool_calls" : "stop";
    const completion = (choice) => ({
      id: `c${this.#serial}`,
      model: body.model,
      choices: [{ index: 0, ...choice }],
      usage: { prompt_tokens: 100, completion_tokens: 5, total_tokens: 105 },
    });
    if (!body.stream) return json(completion({ message, finish_reason }));
    const events = [{ delta: message }, { delta: {}, finish_reason }].map((choice) =>
      JSON.stringify(completion(choice)),
    );
    response.writeHead(200, { "content-type": "text/event-stream" });
    return response.end([...events, "[DONE]"].map((event) => `data: ${event}\n\n`).join(""));
  }

  /** An agent answers `CALL <tool> <json> END` with that call, and anything else with its scripted reply or "ack". */
  #answer(body) {
    const id = `call${++this.#serial}`;
    const [system, material] = [textOf(body.messages[0]), freshText(body)];
    const quoted = (items = []) => items.filter(({ quote }) => material.includes(quote));
    if (system.startsWith("You extract memories")) {
      const memory = (fact) => ({
        content: fact.summary,
        category: "entities",
        importance: 0.8,
        entities: [],
        ...fact,
      });
      return { content: JSON.stringify({ memories: quoted(this.#script.facts).map(memory) }) };
    }
    if (system.startsWith("This is a connection test")) return { content: '{"ok": true}' };
    if (system.startsWith("You review a conversation")) {
      const kinds = ["decisions", "preferences", "lessons", "openLoops"];
      return { content: JSON.stringify(Object.fromEntries(kinds.map((kind) => [kind, quoted(this.#script[kind])]))) };
    }
    const search = /Bounded memory search query:\n(.+)/.exec(body.messages.map(textOf).join("\n"))?.[1];
    if (search) return recallAgent(id, search, body.messages.at(-1));
    // What MyMem injects may quote an earlier message, which is not to be answered again.
    const typed = body.tools ? material.split("</mymem-").at(-1) : "";
    const [, name, args] = /CALL (\w+) (\{.*?\}) END/.exec(typed) ?? [];
    const reply = this.#script.replies?.find(({ quote }) => typed.includes(quote));
    return name ? toolCall(id, name, args) : { content: reply?.text ?? "ack" };
  }

  async #telegram(method, body) {
    if (method === "getMe")
      return { id: 999, is_bot: true, first_name: "Test", username: "test_bot", can_read_all_group_messages: true };
    if (method === "getUpdates") {
      if (this.#updates.length === 0) await sleep(300);
      return this.#updates.splice(0);
    }
    if (!/^(send|edit)(Rich)?Message/.test(method)) return true;
    this.sent.push(body.text);
    return { message_id: ++this.#serial, date: 0, chat: { id: body.chat_id }, text: body.text };
  }
}

const toolCall = (id, name, args) => ({
  tool_calls: [{ index: 0, id, type: "function", function: { name, arguments: args } }],
});

/** Active Memory's sub-agent searches once, and reports the best result. */
function recallAgent(id, query, last) {
  if (last.role !== "tool") return toolCall(id, "memory_search", JSON.stringify({ query }));
  return { content: JSON.parse(textOf(last)).results[0]?.snippet.split("\n")[0] ?? "NONE" };
}

/** A unit vector of hashed long words and Chinese characters: texts are close when they share some. */
function embed(text) {
  const vector = Array(256).fill(0.001);
  for (const term of text.toLowerCase().match(/\p{sc=Han}|[a-z]{4,}/gu) ?? []) vector[crc32(term) % 256] += 1;
  const length = Math.hypot(...vector);
  return vector.map((value) => value / length);
}
