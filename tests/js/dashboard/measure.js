// Times the dashboard on a large store: `node dashboard/measure.js [COUNT]`, with MYMEM_TEST_CHROMIUM set.
import { Home, launch, window } from "./support.js";

const COUNT = Number(process.argv[2] ?? 100_000);
const CATEGORIES = ["profile", "preferences", "entities", "events", "cases", "patterns"];
const NAMES = ["Noor", "Priya", "Tomas", "Duarte", "Ines", "Wen", "Okoro"];
const THINGS = ["boiler", "invoice", "garden", "backup", "train", "recipe", "piano", "kayak", "roof", "thesis", "visa"];
const SCROLL = { frames: 1200, pixels: 100 };

function memory(_, number) {
  const pick = (list) => list[number % list.length];
  const more = " It took longer than planned.".repeat(number % 4);
  const text = `Talked with ${pick(NAMES)} about the ${pick(THINGS)}, item ${number}.${more}`;
  return { text, category: pick(CATEGORIES), at: Date.now() - number * 900_000 };
}

function report(name, times) {
  const at = (share) => times.toSorted((one, other) => one - other)[Math.floor(share * (times.length - 1))].toFixed(1);
  console.log(`${name}: median ${at(0.5)} ms, p95 ${at(0.95)} ms, worst ${at(1)} ms, of ${times.length}`);
}

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

const [home, browser] = [new Home(), await launch()];
try {
  home.import(Array.from({ length: COUNT }, memory));
  const { url } = await home.dashboard();
  const headers = { authorization: `Bearer ${home.token}` };
  const call = async (method, args) => {
    const response = await fetch(`${url}api/${method}`, { method: "POST", headers, body: JSON.stringify({ args }) });
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  };
  report("first call, which loads the index", [await timed(() => call("find", {}))]);
  const oldest = await call("find", { until: memory(null, COUNT - 200).at });
  for (const [name, method, args, rounds = 40] of [
    ["first page", "find", {}],
    ["a page near the end", "find", { after: oldest.next }],
    ["one category", "find", { category: "cases" }],
    ["two common words", "find", { query: "talked boiler" }],
    ["an unfinished word", "find", { query: "boi" }],
    ["one memory", "show", { memoryId: oldest.memories[0].memory.id }],
    ["a year's overview", "overview", { days: 364 }],
    ["statistics", "mymem_stats", {}],
    ["graph", "graph", { entity: "Noor" }],
    ["health", "mymem_doctor", { testEmbedding: false }, 3],
  ]) {
    const times = [];
    while (times.length < rounds) times.push(await timed(() => call(method, args)));
    report(name, times);
  }

  const { page } = await window(browser, url);
  const open = () => page.goto(`/?token=${home.token}#/memories`).then(() => page.waitForSelector(".card"));
  report("from the address to the first cards", [await timed(open)]);
  const { gaps, cards, passed } = await page.evaluate(async ({ frames, pixels }) => {
    const seen = { gaps: [], cards: 0, passed: 0 };
    for (let last = await new Promise(requestAnimationFrame); seen.gaps.length < frames;) {
      scrollBy(0, pixels);
      const [now, drawn] = [await new Promise(requestAnimationFrame), document.querySelector(".waterfall").children];
      seen.gaps.push(now - last);
      [last, seen.cards, seen.passed] = [now, Math.max(seen.cards, drawn.length), drawn[0].ariaPosInSet];
    }
    return seen;
  }, SCROLL);
  report(`frames while scrolling past ${passed} cards, at most ${cards} at once`, gaps);
} finally {
  await browser.close();
  await home.destroy();
}
