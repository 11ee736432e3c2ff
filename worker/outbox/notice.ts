import type { Message } from '../../shared/protocol.ts';

export interface HandoffNotice {
  type: 'handoff';
  id: string;
  conversationId: string;
  email: string;
  question: string;
  /** The signed-in visitor's id. */
  userId?: string;
  transcript: Pick<Message, 'role' | 'text'>[];
}

export interface AlertNotice {
  type: 'alert';
  id: string;
  cause: string;
  day: string;
  text: string;
}

/** What a webhook hears. Its `id` is the same on every attempt, so a receiver can drop repeats. */
export type Notice = HandoffNotice | AlertNotice;

const MAX_TRANSCRIPT_CHARACTERS = 100_000;

/** What the visitor saw. Of a very long conversation, the newest messages. */
export function transcriptOf(messages: Message[]): HandoffNotice['transcript'] {
  const transcript: HandoffNotice['transcript'] = [];
  let room = MAX_TRANSCRIPT_CHARACTERS;
  for (const { role, text } of messages.toReversed()) {
    if (text && room > 0) transcript.unshift({ role, text: text.slice(0, room) });
    room -= text.length;
  }
  return transcript;
}
