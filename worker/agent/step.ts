import type { AnswerError } from '../../shared/errors.ts';
import { type Attempt, complete } from '../kimi/client.ts';
import { callsOf } from '../kimi/messages.ts';
import { requestBody } from '../kimi/request.ts';
import { failureOf } from '../kimi/stream.ts';
import { log } from '../log.ts';
import { MAX_RETRY_WAIT_MS } from '../retry.ts';
import type { Notes } from './history.ts';
import type { RoundChoice } from './policy.ts';
import { buildPrompt, promptSize } from './prompt.ts';
import type { Agent, Bill, Turn } from './turn.ts';

/** With no `Retry-After`. The limit is by the minute, so a turn's retries together must outlast one. */
const rateLimitPauseMs = (retries: number) => 2000 * 3 ** retries;

export interface Step {
  attempt: Attempt;
  notes: Notes;
  /** Frees the slot and pays. The caller stores the reply first, so that a crash here loses nothing. */
  settle(): Promise<void>;
}

/** One paid request to the model. It leaves the history unchanged. */
export async function takeStep(
  agent: Agent,
  turn: Turn,
  round: number,
  choice: RoundChoice,
): Promise<Step | AnswerError> {
  const history = turn.history();
  const size = promptSize(agent, history);
  if (size.likely > agent.maxConversationTokens) return { code: 'conversation_full', retryable: false };
  const body = requestBody(agent.model, {
    ...buildPrompt(agent, history, choice),
    cacheKey: turn.scope.conversationId,
    safetyIdentifier: turn.visitor,
  });

  const reservation = await turn.reserve(size.atMost);
  if ('code' in reservation) return reservation;
  turn.showActivity({ state: 'thinking' });
  turn.progress.fetches++;
  const startedAt = Date.now();
  const attempt = await complete(agent.connection, body, {
    signal: turn.signal,
    onText: (delta) => turn.showText(delta),
  });

  const { ending, usage } = attempt;
  const durationMs = Date.now() - startedAt;
  log('model_request', {
    round: round + 1,
    tool_choice: choice.mode,
    forced_tool: choice.only,
    tool_calls: callsOf(attempt.message).length > 0,
    status: attempt.status,
    ending,
    prompt_tokens: usage?.prompt,
    cached_tokens: usage?.cached,
    completion_tokens: usage?.completion,
    reasoning_tokens: usage?.reasoning,
    duration_ms: durationMs,
  });
  const bill = billFor(attempt, turn.progress.retries);
  return {
    attempt,
    notes: { choice, ending, usage, durationMs, costMicroUsd: reservation.cost(bill) },
    settle: () => reservation.settle(bill),
  };
}

function billFor(attempt: Attempt, retries: number): Bill {
  const { billable, usage, ending, retryAfterMs = rateLimitPauseMs(retries) } = attempt;
  const pauseMs = ending === 'rate_limited' ? Math.min(retryAfterMs, MAX_RETRY_WAIT_MS) : undefined;
  return { billable, usage, failure: failureOf(attempt), pauseMs };
}
