// A made-up owner's memory, built as a real one is: by import, by tool and by chat.

const HOUR = 3_600_000;

/** Hours ago, category, text, and other fields. */
const MEMORIES = [
  [2, "events", "Booked the night train to Lisbon for the 14th, in a two-berth cabin with Noor", { tags: ["travel"] }],
  [5, "preferences", "I take my coffee black, and never after three in the afternoon"],
  [
    9,
    "entities",
    "妈妈对花生过敏，点菜的时候要提前跟餐厅说",
    { importance: 0.95, entities: ["妈妈"], tags: ["family"] },
  ],
  [
    26,
    "cases",
    "The nightly backup to Backblaze failed because the NAS clock had drifted. Turning on NTP fixed it",
    { tags: ["homelab"] },
  ],
  [
    30,
    "patterns",
    "Before a Postgres upgrade, restore last night's dump on a spare machine and run the test suite against it",
  ],
  [49, "entities", "My sister Noor is a vet in Leeds, and is on call every other weekend", { tags: ["family"] }],
  [
    52,
    "events",
    "Told Priya that the Juniper launch moves to March, so that billing can be tested first",
    { session: "planning" },
  ],
  [52, "events", "Agreed with Tomas to freeze the Juniper schema once billing is in", { session: "planning" }],
  [75, "preferences", "On trains I want a window seat, facing forward", { tags: ["travel"] }],
  [98, "profile", "I lead the payments team at a small logistics company in Porto", { importance: 0.9 }],
  [101, "entities", "The boiler is serviced every October by Duarte, who prefers a text to a call", { tags: ["home"] }],
  [124, "preferences", "我不吃香菜，辣度中等就好"],
  [
    146,
    "cases",
    "The sourdough came out flat in the cold kitchen. Proofing it in the oven with only the light on worked",
  ],
  [170, "entities", "Project Juniper runs on Postgres, and Priya owns its roadmap", { tags: ["work"] }],
  [175, "events", "Ran the riverside half marathon in 1:52 with Tomas"],
  [196, "profile", "I am learning Mandarin, and aim to read a novel in it by next winter", { importance: 0.85 }],
  [220, "patterns", "Long emails get answered when the question is in the first line"],
  [244, "entities", "Our cat Miso takes half a thyroid pill with breakfast, as Noor prescribed", { importance: 0.9 }],
  [268, "events", "Found a quiet guesthouse in Lisbon, near the botanical garden", { tags: ["travel"] }],
  [290, "cases", "A slow report in Juniper came from a missing Postgres index on the invoice date", { tags: ["work"] }],
  [295, "preferences", "Meetings go in the morning; afternoons are for writing code"],
  [340, "entities", "The spare key is with Duarte next door", { scope: "global" }],
  [365, "events", "下个月陪妈妈去杭州看西湖", { entities: ["妈妈"] }],
  [
    410,
    "entities",
    "The NAS in the hall cupboard holds the photos, and copies them to Backblaze",
    { tags: ["homelab"] },
  ],
];
const ERRANDS = ["Watered the figs", "Swam before work", "Paid the water bill", "Read a chapter", "Oiled the bike"];

export async function furnish(home) {
  const ago = (hours) => new Date(Date.now() - hours * HOUR).toISOString();
  const errand = (_, number) => ({
    text: `${ERRANDS[number % ERRANDS.length]}, note ${number}`,
    category: ["events", "events", "entities", "preferences", "cases", "events", "patterns"][number % 7],
    importance: number % 3 ? 0.7 : 0.3,
    at: ago(430 + number ** 1.75),
  });
  home.import([
    ...Array.from({ length: 160 }, errand),
    ...MEMORIES.map(([hours, category, text, more]) => ({ text, category, at: ago(hours), ...more })).reverse(),
  ]);
  const sidecar = home.rpc();
  const find = async (query) => (await sidecar.call("mymem_recall", { query }, { session: "setup" })).memories[0].id;
  for (const [from, to, kind] of [
    ["missing index", "launch moves to March", "causal"],
    ["restore last night's dump", "nightly backup failed", "semantic"],
    ["window seat", "night train cabin", "semantic"],
  ]) {
    await sidecar.call("mymem_link", { from: await find(from), to: await find(to), kind });
  }
  for (const text of ["Bins go out on Monday", "Bins go out on Thursday"]) await sidecar.call("mymem_store", { text });
  await sidecar.chat("I keep three beehives behind the barn.", "Noted.");
  await sidecar.chat("We decided to use drip lines on the slope. I still need to price a second valve.", "Good plan.");
  await sidecar.call("hook.reset", { reason: "new" });
  await sidecar.chat("We decided to take the bikes on the train. I still need to reserve the racks.", "I will look.");
  await sidecar.call("hook.reset", { reason: "new" });
  await sidecar.chat("Remind me, when is my boiler serviced?", "Every October, by Duarte, who prefers a text.");
  await sidecar.chat("I play the oboe.", "Lovely.", { session: "guest", sender: "1002", channel: "telegram" });
  await sidecar.call("mymem_store", { text: "The till closes at six" }, { agent: "shop" });
  return sidecar;
}
