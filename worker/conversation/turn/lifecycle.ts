import type { Message } from '../../../shared/protocol.ts';
import type { NewEntry } from '../../agent/history.ts';
import { MAX_TURN_MS } from '../../agent/limits.ts';
import { replacedEntries } from '../../agent/repair.ts';
import { closeRound } from '../../agent/round.ts';
import type { TurnResult } from '../../agent/turn.ts';
import type { Env } from '../../config/settings.ts';
import { abandon } from '../../ledger/client.ts';
import type { Setup } from '../../setup.ts';
import { DAY_MS, HOUR_MS } from '../../time.ts';
import type { Store } from '../store.ts';
import { endEventOf, sourcesIn, visibleMessages } from '../view.ts';
import { type EventStream, finishedStream } from './feed.ts';
import { LiveTurn } from './live-turn.ts';
import { allFeedback, type Caller, type TurnRecord, type Work } from './record.ts';

const RECOVERY_CHECK_MS = 10_000;
const MAX_RESUMES = 2;
const CONFIRMATION_MS = HOUR_MS;

/** What the model reads about a call that a turn's ending left unrun. */
const NOT_RUN = {
  ended: 'Not run: the turn was stopped first.',
  declined: 'Not run: the visitor declined, and went on without approving it.',
  lapsed: 'Not run: the request lapsed, because the visitor did not approve it within an hour.',
};

interface ObjectParts {
  ctx: DurableObjectState;
  env: Env;
  store: Store;
  setup(): Setup;
  onTurnEnd(): void;
}

/** Moves the last turn between running, waiting and ended, and keeps the alarm in step with it. */
export class Lifecycle {
  readonly #parts: ObjectParts;
  readonly #store: Store;
  #running: { live: LiveTurn; ended: Promise<void> } | undefined;

  constructor(parts: ObjectParts) {
    this.#parts = parts;
    this.#store = parts.store;
  }

  ask(caller: Caller, questionId: string, question: NewEntry): TurnRecord {
    const number = this.#store.turns.length + 1;
    const turn = this.#begin(caller, { number, questionId, askedAt: Date.now() });
    this.#store.append(number, [question]);
    this.#run(turn);
    return turn;
  }

  retry(caller: Caller, earlier: TurnRecord): TurnRecord {
    const { number, questionId, askedAt, handedOff } = earlier;
    const unfinished = this.#store.entries.filter(
      (entry) => entry.turn === number && entry.aside && entry.shown,
    );
    this.#store.setAside([...replacedEntries(this.#store.history(), number), ...unfinished], 'replaced');
    const turn = this.#begin(caller, {
      number,
      questionId,
      askedAt,
      handedOff,
      earlierFeedback: allFeedback(earlier),
    });
    this.#run(turn);
    return turn;
  }

  confirm(caller: Caller, turn: TurnRecord, approved: boolean): void {
    const { work } = turn;
    if (!work?.waiting) return;
    work.progress.calls[work.waiting.callKey] = { approved };
    work.deadline += Date.now() - work.waiting.since;
    turn.confirmed = [...(turn.confirmed ?? []), work.waiting.id];
    work.waiting = undefined;
    work.caller = caller;
    turn.ownerId ??= caller.user?.id;
    turn.status = 'running';
    this.#store.saveTurn(turn);
    this.#run(turn);
  }

  /** Ends a running or waiting turn, and resolves once that is stored. */
  async stop(): Promise<void> {
    this.#running?.live.stop();
    await this.#running?.ended;
    const turn = this.#store.lastTurn;
    if (turn?.status === 'waiting') this.#end(turn, { status: 'stopped' }, NOT_RUN.declined);
  }

  /** Acts on stored deadlines only, so an alarm that comes early, late or twice does no harm. */
  async catchUp(): Promise<void> {
    const turn = this.#store.lastTurn;
    const work = turn?.work;
    if (!turn || !work || this.#running) return;
    if (!work.waiting) await this.#recover(turn, work);
    else if (Date.now() >= work.waiting.since + CONFIRMATION_MS)
      this.#end(turn, { status: 'stopped' }, NOT_RUN.lapsed);
  }

  setAlarm(): void {
    const turn = this.#store.lastTurn;
    if (!turn) return;
    const waiting = turn.work?.waiting;
    const idleUntil = Math.min(
      turn.expiresAt,
      waiting ? waiting.since + CONFIRMATION_MS : Number.POSITIVE_INFINITY,
    );
    void this.#parts.ctx.storage.setAlarm(
      turn.status === 'running' ? Date.now() + RECOVERY_CHECK_MS : idleUntil,
    );
  }

  messages(): Message[] {
    return this.#running?.live.messages() ?? visibleMessages(this.#store);
  }

  /** Streams a turn, or repeats its ending. With none named, streams whichever is running. */
  watch(turn?: TurnRecord): EventStream {
    if (this.#running && (!turn || turn === this.#store.lastTurn)) return this.#running.live.watch();
    return finishedStream([
      { type: 'snapshot', messages: this.messages() },
      turn ? endEventOf(this.#store, turn) : { type: 'idle' },
    ]);
  }

  #begin(
    caller: Caller,
    question: Pick<TurnRecord, 'number' | 'questionId' | 'askedAt' | 'handedOff' | 'earlierFeedback'>,
  ): TurnRecord {
    const progress = { fetches: 0, retries: 0, calls: {} };
    const turn: TurnRecord = {
      ...question,
      answerId: crypto.randomUUID(),
      expiresAt: this.#expiry(),
      ownerId: caller.user?.id,
      status: 'running',
      work: { caller, progress, deadline: Date.now() + MAX_TURN_MS, resumes: 0 },
    };
    this.#store.saveTurn(turn);
    return turn;
  }

  /** The turn is stored as running, and nothing runs it: the object has restarted. */
  async #recover(turn: TurnRecord, work: Work): Promise<void> {
    // Counted before the attempt, or a turn that crashes its object would be resumed for ever.
    work.resumes++;
    this.#store.saveTurn(turn);
    await abandon(work.caller.conversationId);
    if (work.resumes <= MAX_RESUMES && Date.now() < work.deadline) this.#run(turn);
    else this.#end(turn, { status: 'failed', error: { code: 'internal', retryable: true } }, NOT_RUN.ended);
  }

  #run(turn: TurnRecord): void {
    const { ctx, env, store, setup } = this.#parts;
    if (!turn.work) return;
    const live = new LiveTurn(turn, turn.work, { storage: ctx.storage, store, env, setup: setup() });
    const ended = live.run().then((result) => {
      this.#running = undefined;
      try {
        this.#end(turn, result, NOT_RUN.ended);
      } finally {
        live.feed.end(endEventOf(store, turn));
      }
    });
    this.#running = { live, ended };
    ctx.waitUntil(ended);
    this.setAlarm();
  }

  #end(turn: TurnRecord, result: TurnResult, whyNotRun: string): void {
    const { number, work } = turn;
    if (!work) return;
    if (result.status === 'waiting') {
      work.waiting = {
        id: crypto.randomUUID(),
        callKey: result.callKey,
        summary: result.summary,
        since: Date.now(),
      };
    } else {
      const history = () => this.#store.history();
      const append = (entries: NewEntry[]) => this.#store.append(number, entries);
      closeRound({ number, progress: work.progress, history, append }, whyNotRun);
      turn.work = undefined;
      turn.sources = sourcesIn(history(), number);
    }
    turn.status = result.status;
    if (result.status === 'done' && result.truncated) turn.truncated = true;
    if (result.status === 'failed') turn.error = result.error;
    this.#store.saveTurn(turn);
    this.setAlarm();
    this.#parts.onTurnEnd();
  }

  #expiry(): number {
    return Date.now() + this.#parts.setup().settings.RETENTION_DAYS * DAY_MS;
  }
}
