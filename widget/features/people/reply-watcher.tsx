import { effect } from '@preact/signals';
import { useEffect } from 'preact/hooks';
import type { Chat } from '../../state/chat.ts';
import { expectsPerson } from '../../state/expects-person.ts';
import { useChat } from '../../ui/context.ts';
import { pollForNews } from './poll.ts';
import { openTalks, type Talks } from './talks.ts';
import { tellOfReplies } from './tell.ts';

/** Shows nothing. While it is mounted, a person's replies reach the visitor. */
export function ReplyWatcher() {
  const chat = useChat();
  useEffect(() => {
    const talks = openTalks(chat.talks);
    const stops = [noteProgress(chat, talks), tellOfReplies(chat), pollForNews(chat, talks)];
    return () => {
      for (const stop of stops) stop();
    };
  }, [chat]);
  return null;
}

function noteProgress(chat: Chat, talks: Talks): () => void {
  const { messages, contact, token } = chat.conversation;
  let wasSent = contact.peek()?.sentAfter !== undefined;
  return effect(() => {
    const latest = messages.value.at(-1)?.id ?? '';
    const sentAfter = contact.value?.sentAfter;
    const isNewForm = sentAfter !== undefined && !wasSent;
    wasSent = sentAfter !== undefined;
    const own = token();
    const known = talks.get(own);
    if (!own || !(known || expectsPerson(chat))) return;

    // With no messages, they may only have not been fetched yet.
    if (!known || isNewForm || (latest && latest !== known.latest))
      talks.set(own, { latest, at: Date.now() });
    // The reply takes the place of "Sent".
    if (wasSent && messages.value.slice(sentAfter).some(({ author }) => author)) contact.value = undefined;
  });
}
