import { DurableObject } from 'cloudflare:workers';
import type {
  ConfirmRequest,
  FeedbackRequest,
  HandoffRequest,
  Message,
  MessageRequest,
} from '../../shared/protocol.ts';
import type { History } from '../agent/history.ts';
import { promptSize } from '../agent/prompt.ts';
import { replacedEntries } from '../agent/repair.ts';
import type { Env } from '../config/settings.ts';
import { worstCaseCost } from '../ledger/cost.ts';
import { ledger } from '../objects.ts';
import { handOff } from '../outbox/handoff.ts';
import { type Refusal, refuse } from '../refusal.ts';
import type { Setup } from '../setup.ts';
import { Listing, summaryOf } from './listing.ts';
import { Store, type StoredEntry } from './store.ts';
import type { EventStream } from './turn/feed.ts';
import { Lifecycle } from './turn/lifecycle.ts';
import { questionEntry } from './turn/question.ts';
import type { Caller, PastTurn } from './turn/record.ts';

const BUSY = refuse('busy', 'An answer is still being written. Wait for it, or stop it.');

/** One visitor's conversation. Each method decides whether a request may go ahead, and passes it on. */
export abstract class Conversation extends DurableObject<Env> {
  readonly #store = new Store(this.ctx.storage);
  readonly #turns = new Lifecycle({
    ctx: this.ctx,
    env: this.env,
    store: this.#store,
    setup: () => this.setup(),
    onTurnEnd: () => this.#list(),
  });
  readonly #listing = new Listing();
  readonly #id = this.ctx.id.name ?? '';
  #lastCommand: Promise<unknown> = Promise.resolve();

  /** `createChat` supplies it, because it holds the owner's tools. */
  protected abstract setup(): Setup;

  send(caller: Caller, request: MessageRequest): Promise<EventStream | Refusal> {
    return this.#serve(caller, async () => {
      const repeated = this.#store.turns.find(({ questionId }) => questionId === request.id);
      if (repeated) return this.#turns.watch(repeated);
      if (this.#store.lastTurn?.status === 'running') return BUSY;

      const question = questionEntry(request, caller.user !== undefined);
      const refusal = await this.#admit(caller, this.#store.history(), [question.json]);
      if (refusal) return refusal;
      await this.#turns.stop();
      return this.#turns.watch(this.#turns.ask(caller, request.id, question));
    });
  }

  retry(caller: Caller): Promise<EventStream | Refusal> {
    return this.#serve(caller, async () => {
      const turn = this.#store.lastTurn;
      if (!turn) return refuse('not_found', 'There is no message to answer again.');
      if (turn.status === 'running') return BUSY;
      if (turn.error?.code === 'content_filtered') {
        return refuse('content_filtered', 'The content filter refused this message. Send another.');
      }

      const history = this.#store.history();
      const replaced = new Set(replacedEntries(history, turn.number));
      const refusal = await this.#admit(
        caller,
        history.filter((entry) => !replaced.has(entry)),
      );
      if (refusal) return refusal;
      await this.#turns.stop();
      return this.#turns.watch(this.#turns.retry(caller, turn));
    });
  }

  confirm(caller: Caller, { id, approve }: ConfirmRequest): Promise<EventStream | Refusal> {
    return this.#serve(caller, async () => {
      const turn = this.#store.lastTurn;
      if (turn?.confirmed?.includes(id)) return this.#turns.watch(turn);
      if (turn?.work?.waiting?.id !== id) return refuse('not_found', 'Nothing waits for this confirmation.');

      // Or the tool would act, and the visitor never hear how it went.
      const { agent, settings } = this.setup();
      const cost = worstCaseCost(settings, promptSize(agent, this.#store.history()).atMost);
      const refusal = await ledger().check(caller.visitor, cost);
      if (refusal) return refusal;
      this.#turns.confirm(caller, turn, approve);
      return this.#turns.watch(turn);
    });
  }

  watch(caller: Caller): Promise<EventStream | Refusal> {
    return this.#serve(caller, () => this.#turns.watch());
  }

  read(caller: Caller): Promise<{ messages: Message[] } | Refusal> {
    return this.#serve(caller, () => ({ messages: this.#turns.messages() }));
  }

  stop(caller: Caller): Promise<Refusal | undefined> {
    return this.#serve(caller, async () => void (await this.#turns.stop()));
  }

  rate(caller: Caller, { id, rating, comment }: FeedbackRequest): Promise<Refusal | undefined> {
    return this.#serve(caller, () => {
      const turn = this.#store.turns.find(({ answerId }) => answerId === id);
      if (!turn) return refuse('not_found', 'No answer has this id.');
      const feedback = rating ? { rating, comment } : undefined;
      if (JSON.stringify(feedback) === JSON.stringify(turn.feedback)) return;
      turn.feedback = feedback;
      this.#store.saveTurn(turn);
      this.#list();
    });
  }

  handOff(caller: Caller, { id, email, question }: HandoffRequest): Promise<Refusal | undefined> {
    return this.#serve(caller, async () => {
      const { conversationId, user } = caller;
      const key = id ?? `${email}\n${question}`;
      await handOff({
        key,
        conversationId,
        email,
        question,
        userId: user?.id,
        messages: this.#turns.messages(),
      });
      const turn = this.#store.lastTurn;
      if (!turn) return undefined;
      turn.handedOff = true;
      this.#store.saveTurn(turn);
      this.#list();
    });
  }

  erase(caller: Caller): Promise<Refusal | undefined> {
    return this.#serve(caller, () => this.#eraseEverywhere());
  }

  eraseForOwner(): Promise<Refusal | undefined> {
    return this.#inOrder(() => this.#eraseEverywhere());
  }

  /** Everything that is stored, reasoning included. Only /admin may call it. */
  inspect(): Promise<{ turns: readonly PastTurn[]; entries: readonly StoredEntry[] }> {
    return this.#inOrder(() => ({ turns: this.#store.turns, entries: this.#store.entries }));
  }

  override alarm(): Promise<void> {
    return this.#inOrder(() => this.#turns.setAlarm());
  }

  #list(): void {
    if (this.setup().settings.ADMIN_TOKEN)
      this.ctx.waitUntil(this.#listing.put(summaryOf(this.#id, this.#store)));
  }

  async #erase(): Promise<void> {
    await this.#turns.stop();
    await this.#store.erase();
  }

  async #eraseEverywhere(): Promise<Refusal | undefined> {
    await this.#erase();
    if (await this.#listing.remove(this.#id)) return;
    return refuse('internal', "The conversation is erased, but may still be in the owner's list. Ask again.");
  }

  /** Checks what can be known before a turn is stored, so that a refusal leaves nothing behind. */
  async #admit({ visitor }: Caller, history: History, unsent?: string[]): Promise<Refusal | undefined> {
    const { agent, settings } = this.setup();
    const size = promptSize(agent, history, unsent);
    if (size.likely > agent.maxConversationTokens) {
      return refuse(
        'conversation_full',
        'This conversation has reached MAX_CONVERSATION_TOKENS. Start a new one.',
      );
    }
    return ledger().admit(visitor, worstCaseCost(settings, size.atMost));
  }

  #serve<T>(caller: Caller, command: () => T | Promise<T>): Promise<T | Refusal> {
    return this.#inOrder<T | Refusal>(() => {
      const ownerId = this.#store.lastTurn?.ownerId;
      if (ownerId === undefined || ownerId === caller.user?.id) return command();
      return refuse('unauthorized', 'This conversation belongs to a signed-in visitor.');
    });
  }

  /** One command at a time, each on a state that is up to date: they await, and the runtime would interleave them. */
  #inOrder<T>(command: () => T | Promise<T>): Promise<T> {
    const result = this.#lastCommand.then(async () => {
      const turn = this.#store.lastTurn;
      if (turn && turn.status !== 'running' && Date.now() >= turn.expiresAt) {
        await this.#erase();
        this.ctx.waitUntil(this.#listing.remove(this.#id));
      }
      await this.#turns.catchUp();
      return command();
    });
    this.#lastCommand = result.catch(() => {});
    return result;
  }
}
