import type { Chat } from './chat.ts';

/** Whether the visitor has met a person, or has asked for one who can reply here. */
export function expectsPerson({ conversation: { messages, contact }, config }: Chat): boolean | undefined {
  return (
    messages.value.some(({ author, askedForPerson }) => author || askedForPerson) ||
    (contact.value?.sentAfter !== undefined && config.value?.features.replies)
  );
}
