declare module "openclaw/plugin-sdk/memory-core-host-runtime-core" {
  type Page = { content: string; path: string };
  type Supplement = {
    search(query: object): Promise<import("./types.js").SearchHit[]>;
    get(query: object): Promise<Page | null>;
  };

  export const DEFAULT_AGENT_COMPACTION_RESERVE_TOKENS_FLOOR: number;
  export function listMemoryCorpusSupplements(): { supplement: Supplement }[];
  export function listAgentIds(config: object): string[];
  export function parseNonNegativeByteSize(size: unknown): number | null;
  export function readMemoryArtifactProvenance(file: object): Promise<{ originClass: string } | undefined>;
  export function resolveEffectiveCompactionReserveTokens(budget: object): number;
}

declare module "openclaw/plugin-sdk/memory-host-core" {
  export function listMemoryHostPublicArtifacts(request: object): Promise<object[]>;
}
