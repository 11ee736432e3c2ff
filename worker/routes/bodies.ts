import { bodyLimit } from 'hono/body-limit';
import * as z from 'zod/mini';
import { TEXT_LIMITS } from '../../shared/limits.ts';
import { contactFields } from '../outbox/handoff.ts';
import { refuse } from '../refusal.ts';
import { type AppContext, rejection } from './context.ts';

/** Room for the longest message with every character escaped, and its page. */
const MAX_BODY_BYTES = 64 * 1024;

export const limitBody = bodyLimit({
  maxSize: MAX_BODY_BYTES,
  onError() {
    throw rejection(refuse('too_long', `A request's body can have ${MAX_BODY_BYTES} bytes at most.`));
  },
});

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

export const confirmBody = z.object({ id, approve: z.boolean() });

export const feedbackBody = z.object({
  id,
  rating: z.nullable(z.enum(['up', 'down'])),
  comment: z.optional(typed(TEXT_LIMITS.comment)),
});

export const handoffBody = z.object({ id: z.optional(id), ...contactFields });

/** Fields that the schema does not name are dropped: a browser supplies no history, model or policy. */
export async function readBody<Schema extends z.ZodMiniType>(
  c: AppContext,
  schema: Schema,
): Promise<z.output<Schema>> {
  const json = (await c.req.text()) ? await c.req.json().catch(() => undefined) : {};
  if (json === undefined) throw rejection(refuse('bad_request', 'The body is not valid JSON.'));
  const parsed = schema.safeParse(json);
  if (parsed.success) return parsed.data;
  const tooLong = parsed.error.issues.some(({ code }) => code === 'too_big');
  throw rejection(refuse(tooLong ? 'too_long' : 'bad_request', z.prettifyError(parsed.error)));
}
