import { randomUUID } from 'node:crypto';
import type { Plan } from './deltas.ts';
import type {
  AccountOptions,
  EndpointHit,
  EndpointResponse,
  FileRecord,
  RequestRecord,
  ScriptedReply,
} from './script.ts';

import { Meter } from './usage.ts';

interface Gate {
  reached: PromiseWithResolvers<void>;
  released: PromiseWithResolvers<void>;
}

/** One key's script and records. Each test opens its own, so tests can share a server. */
export class Account {
  readonly apiKey = `sk-${randomUUID()}`;
  readonly options: AccountOptions;
  readonly requests: RequestRecord[] = [];
  readonly files: FileRecord[] = [];
  readonly endpoints = new Map<string, { responses: EndpointResponse[]; hits: EndpointHit[] }>();
  readonly meter = new Meter();
  script: ScriptedReply[] = [];
  readonly #gates = new Map<string, Gate>();
  readonly #sent = new Set<string>();
  readonly #plans: Plan[] = [];

  constructor(options: AccountOptions) {
    this.options = options;
  }

  gate(name: string): Gate {
    const gate = this.#gates.get(name) ?? {
      reached: Promise.withResolvers(),
      released: Promise.withResolvers(),
    };
    this.#gates.set(name, gate);
    return gate;
  }

  waitAt(name: string): Promise<void> {
    this.gate(name).reached.resolve();
    return this.gate(name).released.promise;
  }

  remember(plan: Plan): void {
    this.#sent.add(JSON.stringify(plan.message));
    this.#plans.push(plan);
  }

  /** Whether this is a message that was sent, key for key, or one that was stopped after a piece of its text. */
  hasSent(message: Record<string, unknown>): boolean {
    const json = JSON.stringify(message);
    if (this.#sent.has(json)) return true;
    // Any reply may have been stopped: a server cannot see how much its client had read.
    return this.#plans.some(({ message: { tool_calls: _calls, ...whole }, text }) => {
      const endsOnAPiece = text.some((_, last) => text.slice(0, last + 1).join('') === message.content);
      return endsOnAPiece && JSON.stringify({ ...whole, content: message.content }) === json;
    });
  }
}
