import type { Caller } from '../conversation/turn/record.ts';
import { refuse } from '../refusal.ts';
import { type AppContext, accepted, rejection } from './context.ts';
import { userOf } from './identity.ts';
import { conversationIdIn, visitorOf } from './signing.ts';
import { Throttle } from './throttle.ts';

/** Requests of every kind are limited in step with messages, so that one setting raises them all. */
const REQUESTS = { perMessage: 12, atLeast: 120 };

const throttle = new Throttle();

/** The visitor's hash, unless they are making too many requests. */
export async function throttledVisitor(c: AppContext): Promise<string> {
  const visitor = await visitorOf(c.req.raw);
  const limit = c.var.setup.settings.VISITOR_MESSAGES_PER_MINUTE * REQUESTS.perMessage;
  accepted(throttle.take(visitor, Math.max(limit, REQUESTS.atLeast)));
  return visitor;
}

/** Checked here, so that a forged token never wakes an object. */
export async function callerOf(c: AppContext): Promise<Caller> {
  const visitor = await throttledVisitor(c);
  const token = c.req.header('Authorization')?.match(/^Bearer\s+(\S+)$/i)?.[1];
  const conversationId = token && (await conversationIdIn(token));
  if (!conversationId) throw rejection(refuse('unauthorized', 'Get a token from POST /api/sessions.'));
  return { conversationId, visitor, user: await userOf(c) };
}
