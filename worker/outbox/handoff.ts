import { sha256 } from 'hono/utils/crypto';
import * as z from 'zod/mini';
import { TEXT_LIMITS } from '../../shared/limits.ts';
import type { Message } from '../../shared/protocol.ts';
import { outbox } from '../objects.ts';
import { transcriptOf } from './notice.ts';

/** The same from the model's `contact_owner` and from the widget's form. */
export const contactFields = {
  email: z.string().check(
    z.trim(),
    z.maxLength(TEXT_LIMITS.email),
    z.refine((email) => z.regexes.unicodeEmail.test(email), 'This is not an e-mail address'),
  ),
  question: z.string().check(z.trim(), z.minLength(1), z.maxLength(TEXT_LIMITS.message)),
};

interface Handoff {
  /** Within a conversation, the same key is delivered once. */
  key: string;
  conversationId: string;
  email: string;
  question: string;
  userId?: string;
  messages: Message[];
}

/** Resolves once the handoff is stored. The Outbox delivers it from there. */
export async function handOff({ key, messages, ...handoff }: Handoff): Promise<void> {
  const digest = await sha256(`${handoff.conversationId}:${key}`);
  const id = `handoff-${digest?.slice(0, 24)}`;
  await outbox(id).post({ type: 'handoff', id, ...handoff, transcript: transcriptOf(messages) });
}
