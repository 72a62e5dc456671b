// The results of the API, as far as the page reads them. wit/ documents each field.

/** With no names, it arrives as an empty list. */
export type Figures = Record<string, number>;
export type Child = unknown;

export interface Card {
  id: string;
  summary: string;
  category: string;
  scope: string;
  state: string;
  tier: string;
  at: string;
  tags: string[];
  standing: boolean;
  conflicted: boolean;
}

export interface Edge {
  from: string;
  to: string;
  kind: string;
  weight: number;
}

export interface Detail extends Omit<Card, "conflicted"> {
  content: string;
  externalId: string | null;
  importance: number;
  confidence: number;
  entities: string[];
  validFrom: string;
  supersedes: string | null;
  validUntil: string | null;
  supersededBy: string | null;
  conflicts: string[];
  members: string[];
  source: { origin: string; agent: string; session: string | null; speaker: string | null; quote: string | null };
  links: Edge[];
  figures: Figures;
}

export interface Shown {
  memory: Detail;
  temperature: string;
  notes: string[];
  notices?: string[];
  history: Detail[];
}

/** A card of a list, with what `find` adds to it. */
export interface Found extends Card {
  pinned: boolean;
  forgottenAt: string | null;
}

export interface Change {
  change: string;
  at: string;
  action: string;
  by: string | null;
  via: string | null;
  count: number;
  id: string;
  summary: string | null;
  isUndone: boolean;
  reverts: string | null;
}

export interface Changed {
  change?: string | null;
  memories: string[];
  unreached: string[];
  notices?: string[];
}

export interface ReviewItem {
  concern: "conflict" | "replaced" | "evicted" | "learned";
  memory: Card;
  other: Card | null;
  quote: string | null;
}

export interface ProfileLine {
  facet: string;
  text: string;
  pinned: boolean;
  ids: string[];
}

export interface AgendaItem {
  id: string;
  summary: string;
  day: string;
  lastDay: string | null;
  time: string | null;
  repeats: string | null;
  later: string | null;
}

export interface Conversation {
  id: string;
  began: string;
  messages: number;
  topics: string[];
  scope: string;
}

export interface Said {
  id: string;
  role: string;
  speaker: string | null;
  at: string;
  text: string;
  broughtIn: boolean;
  outdated: boolean;
}

export interface Preview {
  isOn: boolean;
  context: string;
  memoryIds: string[];
  matches: string[];
}

export interface Draft {
  text: string;
  category: string;
  importance: number;
  /** As they are typed, with commas between. */
  tags: string;
  entities: string;
}

export interface Check {
  name: string;
  status: string;
  /** Why a check that found nothing wrong proves nothing either. */
  state?: "off" | "untested";
  message: string;
  fix: string | null;
}

export interface Directory {
  agents: { agent: string; scopes: string[] }[];
  places: { scope: string; audience: string }[];
  start: { agent: string; audience: string };
}

export interface Statistics {
  total: number;
  states: Figures;
  tiers: Figures;
  temperatures: Figures;
  storage: Figures;
  categories: Figures;
  activity: Figures;
  lastCapture: string | null;
}

export interface Day {
  date: string;
  counts: Figures;
}

export interface Overview {
  timeline: Day[];
  jobs: { task: string; made: string; due: string; failures: number; cause: string | null }[];
  counts: Figures;
  paused: boolean;
}

export interface Hit extends Pick<Card, "id" | "summary" | "category" | "scope" | "at"> {
  score: number;
  signals: Figures;
}

export interface Explanation {
  stages: { name: string; count: number; micros: number; detail: string }[];
  memories: Hit[];
  dropped: { id: string; summary: string; reason: string; detail: string }[];
}

export interface PastPrompt {
  id: string;
  at: string;
  session: string | null;
  words: string | null;
  memories: { memory: Card; instruction: boolean; used: boolean; irrelevant: boolean }[];
  blocks: Figures;
}

export interface Graph {
  centre: string | null;
  memories: Card[];
  entities: { id: string; name: string; mentions: number }[];
  edges: Edge[];
  trimmed: boolean;
}

export interface Review {
  ended: string;
  session: string | null;
  findings: { kind: string; text: string; quote: string }[];
}

export interface Handoff {
  text: string;
  hash: string;
  checksum: string | null;
  previous: string | null;
  name: string;
  time: string | null;
  insights: string[];
  state: string[];
  openLoops: string[];
  code: string[];
}

export interface Results {
  directory: Directory;
  overview: Overview;
  find: {
    memories: { memory: Card; pinned: boolean; forgottenAt: string | null }[];
    total: number;
    next: string | null;
    ids: string[];
  };
  changes: { changes: Change[] };
  bulk: Changed;
  revise: Changed;
  revive: Changed;
  settle: Changed;
  review: { items: ReviewItem[]; total: number };
  preview: Preview;
  profile: { lines: ProfileLine[]; leftOut: ProfileLine[]; context: string };
  agenda: { items: AgendaItem[]; total: number };
  intent: { intents: { id: string; description: string; triggerKeywords: string[]; status: string }[] };
  mymem_history: { conversations: Conversation[]; messages: Said[]; total: number; notes: string[] };
  show: Shown;
  graph: Graph;
  prompts: { prompts: PastPrompt[] };
  rate: object;
  resolve: { id: string };
  journal: { reflections: Review[]; handoffs: Handoff[] };
  undo: { id: string; action: string; notices?: string[] };
  "mmr.verify": { status: string; checks: Check[] };
  mymem_stats: Statistics;
  mymem_doctor: { status: string; checks: Check[] };
  mymem_explain: Explanation;
  mymem_store: { id: string; action: string; notices?: string[] };
  mymem_forget: { forgotten: string[]; unreached: string[] };
}

export interface Notice {
  text: string;
  isError?: boolean;
  action?: { name: string; run: () => unknown };
}

/** The code and values of one English text of a reply. */
export interface CodedMessage {
  text: string;
  code: string;
  values: Record<string, string>;
}
