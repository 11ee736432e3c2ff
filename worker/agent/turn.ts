// What the loop needs from the world. The Conversation object supplies it.
import type { AnswerError } from '../../shared/errors.ts';
import type { Activity } from '../../shared/protocol.ts';
import type { Connection } from '../kimi/client.ts';
import type { Failure } from '../kimi/failure.ts';
import type { Usage } from '../kimi/messages.ts';
import type { ModelOptions } from '../kimi/request.ts';
import type { AsideReason, Entry, History, NewEntry } from './history.ts';
import type { Policy } from './policy.ts';
import type { ToolResult } from './result.ts';
import type { Toolbox, ToolContext } from './tool.ts';

/** How the owner has set the assistant up. */
export interface Agent {
  connection: Connection;
  model: ModelOptions;
  systemPrompt: string;
  tools: Toolbox;
  policy: Policy;
  maxConversationTokens: number;
}

export interface CallProgress {
  approved?: boolean;
  started?: boolean;
  result?: ToolResult;
}

/** What a resumed turn has to know beyond its history. */
export interface Progress {
  fetches: number;
  retries: number;
  /** The calls of the round that has no results yet, by `callKey`. */
  calls: Record<string, CallProgress>;
}

export interface Bill {
  billable: boolean;
  usage?: Usage;
  failure?: Failure;
  /** The provider asked everyone to wait this long. */
  pauseMs?: number;
}

export interface Reservation {
  /** What a request with this bill costs, in millionths of a dollar. */
  cost(bill: Bill): number;
  settle(bill: Bill): Promise<void>;
}

export interface Transcript {
  /** The turn's number within the conversation. */
  readonly number: number;
  readonly progress: Progress;
  history(): History;
  append(entries: NewEntry[]): void;
}

export interface Turn extends Transcript {
  readonly answerId: string;
  readonly signal: AbortSignal;
  /** A keyed hash, never an address. */
  readonly visitor: string;
  readonly followsFlaggedTurn: boolean;
  readonly scope: Pick<ToolContext, 'env' | 'user' | 'conversationId' | 'messages'>;
  /** Set aside or not. The API took everything before it as input, and nothing from it on. */
  lastWholeReply(): Entry | undefined;
  setAside(entries: Entry[], reason: AsideReason): void;
  /** Stores `progress`, and resolves once it would survive a crash. */
  checkpoint(): Promise<void>;
  /** Waits for money and a slot for one request. */
  reserve(promptTokens: number): Promise<Reservation | AnswerError>;
  showActivity(activity: Activity): void;
  showText(delta: string): void;
}

export type TurnResult =
  | { status: 'done'; truncated: boolean }
  | { status: 'stopped' }
  | { status: 'waiting'; callKey: string; summary: string }
  | { status: 'failed'; error: AnswerError };
