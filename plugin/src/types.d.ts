// The parts of OpenClaw's plugin contract that the shim uses, and the shapes that it sends to the sidecar.

export interface Logger {
  info(message: string): void;
  warn(message: string): void;
}

export interface OpenClawConfig {
  session?: { groupScope?: string; mainKey?: string };
  bindings?: { session?: { groupScope?: string } }[];
  agents?: {
    defaults?: { userTimezone?: string; compaction?: { memoryFlush?: MemoryFlush } };
    entries?: Record<string, Agent>;
    list?: Agent[];
  };
  memory?: { citations?: string; search?: { enabled?: boolean } };
  commands?: { ownerAllowFrom?: (string | number)[] };
  plugins?: {
    entries?: { mymem?: { hooks?: { allowConversationAccess?: boolean }; llm?: { allowAgentIdOverride?: boolean } } };
  };
}

export interface Agent {
  id?: string;
  default?: boolean;
  memory?: OpenClawConfig["memory"];
}

export interface MemoryFlush {
  enabled?: boolean;
  softThresholdTokens?: number;
  forceFlushTranscriptBytes?: number | string;
  model?: string;
}

export interface Completion {
  text: string;
  stopReason?: string;
  usage?: { inputTokens?: number; outputTokens?: number };
}

/** The part of a Commander command that `openclaw mymem` and `openclaw memory` need. */
export interface Command {
  command(name: string): Command;
  description(text: string): Command;
  helpOption(enabled: boolean): Command;
  allowUnknownOption(): Command;
  argument(name: string): Command;
  option(flags: string, description: string): Command;
  /** The handler gets the arguments, then the options. */
  action(handler: (...parsed: any[]) => Promise<void>): Command;
}

export interface Api {
  registrationMode: string;
  rootDir: string;
  config: OpenClawConfig;
  pluginConfig?: Settings;
  logger: Logger;
  runtime: { config?: { current?(): OpenClawConfig }; llm?: { complete(request: object): Promise<Completion> } };
  on(name: string, handler: (event: HookEvent, context: Context) => unknown, options?: HookOptions): void;
  registerHook(name: string, handler: (event: CommandEvent) => void, options: { name: string }): void;
  registerTool(factory: (context: ToolContext) => object | null, options: { name: string }): void;
  registerCli(registrar: (cli: { program: Command }) => void, options: object): void;
  registerCommand(command: {
    name: string;
    description: string;
    acceptsArgs: boolean;
    requiredScopes: string[];
    handler(context: CommandContext): Promise<{ text: string }>;
  }): void;
  registerService(service: { id: string; start(): void; stop(): Promise<void> }): void;
  registerMemoryCapability(capability: {
    deterministicRecallToolName: string;
    supportsPrivateTranscriptRecall: boolean;
    promptBuilder(turn: { availableTools?: Set<string> }): string[];
    flushPlanResolver(): object | null;
    runtime: object;
    publicArtifacts: { listArtifacts(request: object): Promise<object[]> };
  }): void;
}

export interface HookOptions {
  timeoutMs?: number;
  priority?: number;
  eligibleTriggers?: string[];
}

/** Who is speaking, as far as a hook is told. */
export interface Context {
  runId?: string;
  agentId?: string;
  sessionKey?: string;
  trigger?: string;
  inputProvenance?: { kind?: string };
  channel?: string;
  channelId?: string;
  chatId?: string;
  conversationId?: string;
  messageId?: string;
  senderId?: string;
}

/** A message as its channel describes it. */
export interface InboundContext {
  Provider?: string;
  Surface?: string;
  OriginatingChannel?: string;
  OriginatingTo?: string;
  To?: string;
  NativeChannelId?: string;
  ChatId?: string;
  ChatType?: string;
  SenderId?: string;
  MessageSid?: string;
  MessageSidFull?: string;
  BodyForAgent?: string;
  BodyForCommands?: string;
  ForwardedFrom?: string;
  /** Filled in after dispatch, with what tools said of the message's links. */
  LinkUnderstanding?: string[];
}

export type Chat = "direct" | "group";

/** What is known of the chat that a message arrived in. */
export interface Arrival {
  messageId?: string;
  chat?: Chat;
  /** The ids that the chat goes by. The first is the one that a run is likeliest to have. */
  chatIds: string[];
  isCommand: boolean;
}

export interface ToolContext {
  agentId?: string;
  sessionKey?: string;
  messageChannel?: string;
  nativeChannelId?: string;
  deliveryContext?: { to?: string };
  requesterSenderId?: string;
  sandboxed?: boolean;
  /** Set when Active Memory searches for "remember across conversations". */
  conversationRecall?: { corpus?: string };
  senderIsOwner?: boolean;
}

export interface CommandContext extends Context {
  args?: string;
  from?: string;
  to?: string;
  senderIsOwner?: boolean;
}

/** The union of the events of the hooks that the shim listens to. */
export interface HookEvent {
  prompt?: string;
  /** The user's own words, from a harness whose prompt holds more. */
  currentUserMessage?: string;
  cleanedBody?: string;
  content?: string;
  from?: string;
  ctx?: InboundContext;
  sessionKey?: string;
  message?: TranscriptEntry;
  messages?: TranscriptEntry[];
  success?: boolean;
  reason?: string;
  isGroup?: boolean;
  toolName?: string;
  params?: object;
  error?: string;
  senderIsOwner?: boolean;
}

export interface CommandEvent {
  sessionKey: string;
  context?: { previousSessionEntry?: { sessionStartedAt?: number }; sessionEntry?: { sessionStartedAt?: number } };
}

export interface Label {
  senderIsOwner?: boolean;
  senderId?: string;
  transport?: { channel?: string; messageId?: string };
}

/** A text, or a tool call with its id, name and arguments. */
export interface ContentPart {
  type: string;
  text?: string;
  id?: string;
  name?: string;
  arguments?: Record<string, unknown>;
}

export interface TranscriptEntry {
  role: string;
  content?: string | ContentPart[];
  /** Of a tool's result: its call, and whether that failed. */
  toolCallId?: string;
  isError?: boolean;
  timestamp?: number;
  idempotencyKey?: string;
  stopReason?: string;
  model?: string;
  provenance?: { kind?: string };
  __openclaw?: Label;
}

export interface Caller {
  agent: string;
  session?: string;
  sender?: string;
  owner: boolean;
  chat: Chat;
  channel?: string;
  chatId?: string;
  trigger: "user" | "heartbeat" | "cron" | "subagent" | "incognito" | "system";
  zone: string;
}

export interface Message {
  role: "user" | "assistant";
  text: string;
  at?: string;
  id?: string;
  sender?: string;
  owner?: boolean;
}

/** A call to the sidecar. */
export interface Call {
  method: string;
  params: { caller?: Caller; args?: { messages?: Message[]; [name: string]: unknown } };
}

export interface ChatRequest {
  agent: string;
  system: string;
  prompt: string;
  maxTokens: number;
}

export interface Tool {
  name: string;
  label: string;
  description: string;
  management?: boolean;
  inputSchema: { required?: string[]; properties: Record<string, { type: string; enum?: unknown[] }> };
}

/** The part of the config that the plugin reads, before any check. */
export interface Settings {
  autoRecallCronJobs?: unknown;
  enableManagementTools?: unknown;
  retrieval?: { deadlineMs?: unknown };
}
