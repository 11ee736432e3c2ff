// Asks for news. Each request is over at once, so a visitor who waits holds no object awake.
import type { Message } from '../../../shared/protocol.ts';
import type { Chat } from '../../state/chat.ts';
import { asChatError } from '../../transport/request.ts';
import type { Talks } from './talks.ts';

// In an idle hour these come to 75 requests and then about 105.
const TALKING_MS = 5 * 60_000;
const QUICK_MS = 4000;
const SLOW_MS = 30_000;

/** Returns a function that stops it. */
export function pollForNews(chat: Pick<Chat, 'conversation' | 'started'>, talks: Talks): () => void {
  const { conversation, started } = chat;
  let askedAt = Number.NEGATIVE_INFINITY;
  let isAsking = false;
  let earlierToken: string | undefined;

  async function tick(): Promise<void> {
    const token = conversation.token();
    // The visitor has started over.
    if (earlierToken && earlierToken !== token) talks.set(earlierToken);
    earlierToken = token;

    const talk = talks.get(token);
    const isRefused = conversation.problems.current.peek()?.code === 'unauthorized';
    if (!token || !talk || isAsking || isRefused || document.hidden || conversation.running.peek()) return;
    if (Date.now() > talk.at + TALKING_MS && Date.now() < askedAt + SLOW_MS) return;

    askedAt = Date.now();
    isAsking = true;
    try {
      const { messages }: { messages: Message[] } = await (
        await conversation.call('GET /conversation')
      ).json();
      const isErased = messages.length === 0 && talk.latest !== '';
      if (isErased) talks.set(token);
      if (JSON.stringify(messages) !== JSON.stringify(conversation.messages.peek())) catchUp();
    } catch (thrown) {
      // A lost connection is no news to a visitor who has asked for nothing.
      if (asChatError(thrown).code === 'unauthorized') catchUp();
    } finally {
      isAsking = false;
    }
  }

  function catchUp(): void {
    // Starting catches up by itself.
    if (started.peek()) void conversation.sync();
    started.value = true;
  }

  const timer = setInterval(tick, QUICK_MS);
  void tick();
  return () => clearInterval(timer);
}
