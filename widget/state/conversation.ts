import { batch, computed, effect, signal, untracked } from '@preact/signals';
import type { FeedbackRequest } from '../../shared/protocol.ts';
import type { Host } from '../host.ts';
import { OFFLINE } from '../transport/request.ts';
import { currentPage } from './current-page.ts';
import { createProblems } from './problems.ts';
import { createSender, newId } from './sender.ts';
import { expectedMessages, hasPerson, type Question, questionIn } from './sending.ts';
import type { Session } from './session.ts';
import type { Tab } from './tab.ts';
import type { Contact, Unfinished } from './tab-memory.ts';
import { type Activity, createTranscript, THINKING } from './transcript.ts';

const RECONNECTING: Activity = { state: 'reconnecting' };

/** One person's conversation. Another person gets another, so nothing can be left over. */
export function createConversation(tab: Tab, host: Host, session: Session, onChange: () => void) {
  const transcript = createTranscript();
  const problems = createProblems(host, session.lifetime);
  const sender = createSender({ tab, host, session, transcript, problems }, onChange);
  const { connection, sending, draft, askedFor } = sender;
  /** What the page has sent while an answer was being written. */
  const backlog = signal<Question[]>([]);
  const contact = signal<Partial<Contact>>();

  const isSending = computed(() => sending.value.state === 'sending');
  const messages = computed(() => expectedMessages(transcript.messages.value, sending.value));
  const running = computed(() => messages.value.at(-1)?.status === 'running');
  const unsent = computed(() => questionIn(sending.value));

  const stopEffects = [
    effect(() => {
      const [question, ...rest] = backlog.value;
      if (!question || isSending.value || running.value || connection.awaiting.value) return;
      backlog.value = rest;
      untracked(() => sender.start({ kind: 'ask', question }));
    }),
    effect(() => {
      const answer = transcript.messages.value.find(({ id }) => id === askedFor.value);
      if (!answer || answer.status === 'running') return;
      askedFor.value = undefined;
      // Once that is stored, because a listener may reload the page.
      for (const action of answer.emitted ?? []) queueMicrotask(() => host.emit('action', action));
    }),
    // "Sent" is about the question before it, so a new answer ends it.
    effect(() => {
      if (connection.awaiting.value && contact.peek()?.sentAfter !== undefined) {
        if (transcript.messages.value.length > (contact.peek()?.sentAfter ?? 0)) contact.value = undefined;
      }
    }),
  ];
  for (const stop of stopEffects) session.lifetime.addEventListener('abort', stop);

  return {
    messages,
    running,
    hasPerson: computed(() => hasPerson(messages.value)),
    unsent,
    draft,
    contact,
    problems,
    awaiting: connection.awaiting,
    arrived: connection.arrived,
    liveText: computed(() =>
      isSending.value ? (messages.value.at(-1)?.text ?? '') : transcript.liveText.value,
    ),
    activity: computed(() => {
      if (connection.reconnecting.value) return RECONNECTING;
      return isSending.value ? THINKING : transcript.activity.value;
    }),

    call: session.call,
    currentPage: () => currentPage(tab, host),
    token: session.tokens.read,
    sync: connection.sync,
    ask: sender.ask,
    submit: sender.submit,
    stop: sender.stop,
    retry: () => void sender.start({ kind: 'retry', id: transcript.messages.peek().at(-1)?.id }),
    confirm: (id: string, approve: boolean) => void sender.start({ kind: 'confirm', id, approve }),

    enqueue(words: string): void {
      const text = words.trim();
      if (text) backlog.value = [...backlog.peek(), { id: newId(), text }];
    },

    reset(): void {
      // Nobody would read the rest of the answer, and it costs money.
      if (running.peek()) session.stop().catch(() => {});
      session.tokens.startOver();
      batch(() => {
        backlog.value = [];
        contact.value = undefined;
        sender.apply({ type: 'reset' });
        connection.clear();
      });
    },

    async rate(feedback: FeedbackRequest): Promise<void> {
      const { id, rating, comment } = feedback;
      await session.call('POST /feedback', feedback);
      transcript.amend(id, { rating: rating ?? undefined });
      if (sending.peek().returned.length === 0) problems.end(OFFLINE);
      if (!comment) host.emit('feedback', { id, rating });
      onChange();
    },

    /** Tries again what failed for want of a connection. Words that are back in the box wait for the visitor. */
    reconnect(): void {
      const problem = problems.current.peek();
      if (problem?.code !== OFFLINE) return;
      if (sending.peek().returned.length > 0) {
        void connection.sync();
      } else {
        problems.end();
        problem.retry?.();
      }
    },

    unfinished: computed(
      (): Unfinished => ({
        draft: draft.value,
        unsent: unsent.value,
        returned: sending.value.returned,
        backlog: backlog.value,
        awaiting: connection.awaiting.value,
        askedFor: askedFor.value,
        contact: contact.value,
      }),
    ),

    /** Takes up what an earlier page left. A question's id makes it harmless to send it again. */
    resume(earlier: Unfinished): void {
      batch(() => {
        draft.value = [draft.peek(), earlier.draft].filter(Boolean).join('\n');
        backlog.value = [backlog.peek(), earlier.unsent ?? [], earlier.backlog ?? []].flat();
        askedFor.value ??= earlier.askedFor;
        contact.value ??= earlier.contact;
        if (earlier.awaiting) connection.awaiting.value = true;
        sender.apply({ type: 'box-holds', returned: sending.peek().returned.concat(earlier.returned ?? []) });
      });
    },
  };
}
