import type { Activity, StreamEvent } from '../../../shared/protocol.ts';
import type { AsideReason, Entry, NewEntry } from '../../agent/history.ts';
import { runTurn } from '../../agent/loop.ts';
import { UNAVAILABLE } from '../../agent/record-step.ts';
import type { Turn, TurnResult } from '../../agent/turn.ts';
import type { Env } from '../../config/settings.ts';
import { failureOf } from '../../kimi/stream.ts';
import { reserve } from '../../ledger/client.ts';
import { logError } from '../../log.ts';
import type { Setup } from '../../setup.ts';
import type { Store } from '../store.ts';
import { ROUND_SEPARATOR, visibleAnswer, visibleMessages } from '../view.ts';
import { type EventStream, Feed } from './feed.ts';
import type { TurnRecord, Work } from './record.ts';

interface TurnParts {
  storage: DurableObjectStorage;
  store: Store;
  setup: Setup;
  env: Env;
}

/** A turn while it runs in memory. It joins the agent's loop to the store, the Ledger and the feed. */
export class LiveTurn implements Turn {
  readonly feed = new Feed();
  readonly #controller = new AbortController();
  readonly #record: TurnRecord;
  readonly #work: Work;
  readonly #parts: TurnParts;
  #activity: Activity | undefined;
  /** The text of the reply that is arriving. It is stored once, with the reply. */
  #draft = '';
  #leadingSpace = '';

  readonly signal = this.#controller.signal;
  readonly number;
  readonly answerId;
  readonly progress;
  readonly visitor;
  readonly followsFlaggedTurn;
  readonly scope;

  constructor(record: TurnRecord, work: Work, parts: TurnParts) {
    this.#record = record;
    this.#work = work;
    this.#parts = parts;
    const { store, env } = parts;
    const { conversationId, visitor, user } = work.caller;
    this.number = record.number;
    this.answerId = record.answerId;
    this.progress = work.progress;
    this.visitor = visitor;
    this.followsFlaggedTurn = store.turns.at(-2)?.error?.code === 'content_filtered';
    this.scope = { env, user, conversationId, messages: () => visibleMessages(store) };
  }

  /** Never throws. */
  async run(): Promise<TurnResult> {
    const { agent, problems } = this.#parts.setup;
    if (problems.length > 0) return { status: 'failed', error: { code: 'misconfigured', retryable: true } };
    const outOfTime = new Error('The turn ran out of time.');
    const timer = setTimeout(() => this.#controller.abort(outOfTime), this.#work.deadline - Date.now());
    try {
      const result = await runTurn(agent, this);
      const timedOut = result.status === 'stopped' && this.signal.reason === outOfTime;
      return timedOut ? { status: 'failed', error: UNAVAILABLE } : result;
    } catch (error) {
      logError('turn_crashed', error);
      return { status: 'failed', error: { code: 'internal', retryable: true } };
    } finally {
      clearTimeout(timer);
    }
  }

  stop(): void {
    this.#controller.abort();
  }

  watch(): EventStream {
    const status: StreamEvent[] = this.#activity ? [{ type: 'status', ...this.#activity }] : [];
    return this.feed.open([this.#snapshot(), ...status]);
  }

  messages() {
    return visibleMessages(this.#parts.store, this.#draft);
  }

  history() {
    return this.#parts.store.history();
  }

  lastWholeReply() {
    return this.#parts.store.entries.findLast(({ notes: { ending } }) => ending && !failureOf({ ending }));
  }

  append(entries: NewEntry[]): void {
    this.#parts.store.append(this.number, entries);
    const withdrawn = this.#draft !== '' && !entries.some(({ shown }) => shown);
    this.#draft = '';
    this.#leadingSpace = '';
    if (withdrawn) this.feed.publish(this.#snapshot());
    // Until the next request starts, a visitor should not be left looking at nothing.
    if (entries.some(({ aside }) => aside)) this.showActivity({ state: 'thinking' });
  }

  setAside(entries: Entry[], reason: AsideReason): void {
    this.#parts.store.setAside(entries, reason);
    this.feed.publish(this.#snapshot());
  }

  checkpoint(): Promise<void> {
    this.#parts.store.saveTurn(this.#record);
    return this.#parts.storage.sync();
  }

  reserve(promptTokens: number) {
    let deciding = true;
    const reservation = reserve(this.#parts.setup.settings, {
      conversation: this.scope.conversationId,
      visitor: this.visitor,
      promptTokens,
      urgent: this.progress.fetches > 0 || this.#work.resumes > 0,
      signal: this.signal,
      // The Ledger's call can arrive after its answer.
      onWait: () => deciding && this.showActivity({ state: 'queued' }),
    });
    return reservation.finally(() => {
      deciding = false;
    });
  }

  showActivity(activity: Activity): void {
    if (JSON.stringify(activity) === JSON.stringify(this.#activity)) return;
    this.#activity = activity;
    this.feed.publish({ type: 'status', ...activity });
  }

  showText(delta: string): void {
    if (this.#draft) {
      this.#draft += delta;
      this.feed.text(delta);
    } else if (delta.trim()) {
      const separator = visibleAnswer(this.#parts.store, this.#record).text ? ROUND_SEPARATOR : '';
      this.#activity = undefined;
      this.#draft = this.#leadingSpace + delta;
      this.feed.text(separator + this.#draft);
    } else {
      // A reply of nothing but white space shows nothing.
      this.#leadingSpace += delta;
    }
  }

  #snapshot(): StreamEvent {
    return { type: 'snapshot', messages: this.messages() };
  }
}
