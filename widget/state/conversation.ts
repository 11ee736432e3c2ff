import { batch, signal } from '@preact/signals';
import { PAGE_LIMITS, TEXT_LIMITS } from '../../shared/limits.ts';
import type { FeedbackRequest, HandoffRequest, Message, MessageRequest } from '../../shared/protocol.ts';
import type { Host } from '../host.ts';
import { asChatError, ChatError, OFFLINE, type Route } from '../transport/request.ts';
import { createConnection, isForgotten } from './connection.ts';
import type { Session } from './session.ts';
import { createTranscript, PENDING_ANSWER } from './transcript.ts';

export type Question = Pick<MessageRequest, 'id' | 'text'>;
export type Conversation = ReturnType<typeof createConversation>;

/** `randomUUID` is missing on pages served over plain HTTP. */
export function newId(): string {
  return crypto.getRandomValues(new Uint32Array(3)).join('-');
}

/** What a visitor can do. `onChange` says that other tabs have something to catch up with. */
export function createConversation(host: Host, session: Session, onChange: () => void) {
  const transcript = createTranscript();
  const connection = createConnection(host, session, transcript);
  const draft = signal('');
  /** A question that the Worker has not yet acknowledged. */
  const unsent = signal<Question>();
  /** What the page has sent while an answer was being written. */
  const backlog = signal<string[]>([]);
  /** It may have arrived all the same, so the same words go again under the same id. */
  let returned: Question | undefined;
  let resentId: string | undefined;
  let pending: { undo(): void; stop?: boolean } | undefined;

  /** Shows the expected state at once, and takes it back if the Worker does not accept the request. */
  async function command(route: Route, body: object | undefined, expected: Message[], question?: Question) {
    const before = transcript.current();
    const own: typeof pending = {
      undo() {
        transcript.replace(before);
        pending = undefined;
        if (question) giveBack(question);
      },
    };
    pending = own;
    connection.problem.value = undefined;
    transcript.replace(expected);
    try {
      await connection.open(route, body, () => {
        pending = undefined;
        unsent.value = undefined;
        connection.awaiting.value = true;
        if (question) host.emit('message', { ...question, role: 'user', status: 'done' });
        if (own.stop) void stop();
        onChange();
      });
    } catch (thrown) {
      // As one change, or a message in the backlog would slip in between.
      batch(() => {
        own.undo();
        recover(asChatError(thrown), () => (question ? submit() : command(route, body, expected)));
      });
    }
  }

  function recover(error: ChatError, again: () => void): void {
    if (isForgotten(error)) {
      session.forget();
      connection.clear();
      // Once only: a Worker that refuses even a new token must not be asked for ever.
      if (returned && returned.id !== resentId) {
        resentId = returned.id;
        submit();
        return;
      }
    }
    // The refused request took the place of a sync, and another tab may have got there first.
    if (error.code !== OFFLINE) void connection.sync();
    connection.report(error, again);
  }

  function giveBack(question: Question): void {
    returned = question;
    unsent.value = undefined;
    draft.value = [question.text, draft.value].filter(Boolean).join('\n');
  }

  function ask(words: string, id = returned?.text === words.trim() ? returned.id : newId()): void {
    const question = { id, text: words.trim() };
    if (!question.text) return;
    returned = undefined;
    if (question.text.length > TEXT_LIMITS.message) {
      giveBack(question);
      connection.report(new ChatError({ code: 'too_long' }));
      return;
    }
    // The query and the fragment can hold tokens, so they never leave the page.
    const url = (location.origin + location.pathname).slice(0, PAGE_LIMITS.url);
    const page = { url, title: document.title.slice(0, PAGE_LIMITS.title) };
    const shown: Message = { ...question, role: 'user', status: 'done' };
    unsent.value = question;
    void command(
      'POST /messages',
      { ...question, page },
      [...transcript.current(), shown, PENDING_ANSWER],
      question,
    );
  }

  function submit(): void {
    if (transcript.running.value) return;
    const text = draft.value;
    draft.value = '';
    ask(text);
  }

  async function stop(): Promise<void> {
    if (pending && transcript.activity.value?.state === 'reconnecting') {
      connection.disconnect();
      pending.undo();
    } else if (pending) {
      // A Stop that overtook its message would stop nothing.
      pending.stop = true;
    } else {
      await session.stop().then(connection.sync, (thrown) => connection.report(asChatError(thrown), stop));
    }
  }

  function continueLast(route: Route, body: object | undefined, text: string): void {
    void command(route, body, [
      ...transcript.current().slice(0, -1),
      { ...PENDING_ANSWER, text, actions: transcript.messages.value.at(-1)?.actions },
    ]);
  }

  function clear(): void {
    backlog.value = [];
    pending = undefined;
    returned = undefined;
    unsent.value = undefined;
    connection.clear();
  }

  return {
    ...transcript,
    ...connection,
    draft,
    unsent,
    backlog,
    giveBack,
    ask,
    submit,
    stop,
    clear,
    retry: () => continueLast('POST /retry', { id: transcript.messages.value.at(-1)?.id }, ''),
    confirm: (id: string, approve: boolean) =>
      continueLast('POST /confirm', { id, approve }, transcript.liveText.value),

    reset(): void {
      // Nobody would read the rest of the answer, and it costs money.
      if (transcript.running.value) session.stop().catch(() => {});
      session.forget();
      clear();
    },

    async rate(feedback: FeedbackRequest): Promise<void> {
      const { id, rating, comment } = feedback;
      await session.call('POST /feedback', feedback);
      transcript.amend(id, { rating: rating ?? undefined });
      if (!comment) host.emit('feedback', { id, rating });
      onChange();
    },

    handOff: (contact: HandoffRequest) => session.call('POST /handoff', contact),

    /** Tries again what failed for want of a connection. */
    reconnect(): void {
      const problem = connection.problem.value;
      if (problem?.code === OFFLINE && !returned) problem.retry?.();
    },
  };
}
