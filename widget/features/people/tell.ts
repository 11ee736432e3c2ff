import { effect, signal } from '@preact/signals';
import type { Chat } from '../../state/chat.ts';

/** Few enough to leave an idle hour under 200 requests. */
const RETRY_AFTER_MS = [5000, 30_000, 120_000, 600_000];

/** Tells the visitor that a reply has come, and the owner once it has been on show. */
export function tellOfReplies({ conversation, frame }: Pick<Chat, 'conversation' | 'frame'>): () => void {
  const isHidden = signal(document.hidden);
  const listening = new AbortController();
  document.addEventListener('visibilitychange', () => (isHidden.value = document.hidden), listening);
  let reported: string | undefined;

  function reportSeen(id: string, failures = 0): void {
    if (listening.signal.aborted || id !== reported) return;
    conversation.call('POST /seen', { id }).catch(() => {
      const delay = RETRY_AFTER_MS[failures];
      if (delay) setTimeout(() => reportSeen(id, failures + 1), delay);
      else reported = undefined;
    });
  }

  const stop = effect(() => {
    const reply = conversation.messages.value.findLast(({ author }) => author);
    if (!reply) return;
    const isAnnounced = conversation.arrived.peek()?.id === reply.id;
    if (reply.seen) {
      // It has been read in another tab.
      if (isAnnounced) frame.isUnread.value = false;
      return;
    }
    if (!isAnnounced) conversation.arrived.value = reply;
    if (frame.isOpen.value && !isHidden.value && reported !== reply.id) {
      reported = reply.id;
      reportSeen(reply.id);
    }
  });
  return () => {
    stop();
    listening.abort();
  };
}
