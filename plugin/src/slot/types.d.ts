// The shapes of OpenClaw's memory slot, and of the sidecar's replies that fill it.

export type Source = "memory" | "sessions";

export interface SearchRequest {
  query: string;
  maxResults?: number;
  minScore?: number;
  /** Both by default. */
  sources?: Source[];
}

export interface SearchHit {
  path: string;
  startLine: number;
  endLine: number;
  score: number;
  snippet: string;
  source: Source;
  citation?: string;
}

export interface ReadRequest {
  path: string;
  from?: number;
  lines?: number;
}

export interface Excerpts {
  excerpts: { id: string; text: string; at: string; score: number; path?: string; lines?: LineRange }[];
  model?: string;
  notes?: string[];
}

export interface LineRange {
  first: number;
  last: number;
}

export interface NotesStatus {
  agent: string;
  folders: string[];
  files: number;
  notes: number;
  problems: string[];
}

export interface ManagerRequest {
  agentId: string;
  /** `cli` and `status` are an operator's: the command line and the Control UI. */
  purpose?: string;
}

export interface ClassifyRequest {
  workspaceDir: string;
  relativePaths: string[];
  /** Where each file really lies, for a workspace on another machine. */
  readSources?: { relativePath: string; canonicalRelativePath?: string }[];
}

export interface FlushRequest {
  cfg?: import("../types.js").OpenClawConfig;
  nowMs?: number;
  contextWindowTokens?: number;
}

export interface CliOptions {
  agent?: string;
  query?: string;
  maxResults?: string;
  minScore?: string;
  deep?: boolean;
  json?: boolean;
}
