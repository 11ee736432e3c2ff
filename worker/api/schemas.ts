import * as z from 'zod/mini';
import { TEXT_LIMITS } from '../../shared/limits.ts';
import { contactFields } from '../outbox/handoff.ts';

const id = z.string().check(
  z.minLength(1),
  z.refine((text) => text.length <= 128, 'Use 128 characters at most'),
);
const typed = (limit: number) =>
  z.string().check(
    z.trim(),
    z.maxLength(limit),
    z.overwrite((text) => text.toWellFormed()),
  );

export const sessionBody = z.object({ turnstileToken: z.optional(z.string()) });

export const messageBody = z.object({
  id,
  text: typed(TEXT_LIMITS.message).check(z.minLength(1)),
  // A page that cannot be read is no reason to refuse the visitor's words.
  page: z.catch(z.optional(z.object({ url: z.string(), title: z.catch(z.string(), '') })), undefined),
});

export const retryBody = z.object({ id: z.optional(id) });

export const confirmBody = z.object({ id, approve: z.boolean() });

export const feedbackBody = z.object({
  id,
  rating: z.nullable(z.enum(['up', 'down'])),
  comment: z.optional(typed(TEXT_LIMITS.comment)),
});

export const handoffBody = z.object({ id: z.optional(id), ...contactFields });
