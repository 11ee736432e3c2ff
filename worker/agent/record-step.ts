import type { AnswerError } from '../../shared/errors.ts';
import type { Failure } from '../kimi/failure.ts';
import { callsOf, textOf } from '../kimi/messages.ts';
import { failureOf, type Reply } from '../kimi/stream.ts';
import { backoffMs, MAX_RETRY_WAIT_MS } from '../retry.ts';
import { MAX_RETRIES_PER_TURN } from './limits.ts';
import { flaggedInput, flaggedOutput, refusedEntries } from './repair.ts';
import type { Step } from './step.ts';
import type { Turn } from './turn.ts';

export const UNAVAILABLE: AnswerError = { code: 'model_unavailable', retryable: true };

/** Failures that another attempt would only meet again. Every other one is retried. */
const FINAL: Partial<Record<Failure, AnswerError>> = {
  filtered: { code: 'content_filtered', retryable: false },
  too_many_tokens: { code: 'conversation_full', retryable: false },
  bad_key: { code: 'misconfigured', retryable: false },
  unknown_model: { code: 'misconfigured', retryable: false },
  no_balance: { code: 'model_unavailable', retryable: false },
  daily_limit: { code: 'model_unavailable', retryable: false },
};

export type NextMove = { continueAfterMs: number } | { error: AnswerError };

/** Stores what a step brought, in a form that the API will take back, and says what comes next. */
export function recordStep(turn: Turn, { attempt, notes }: Step): NextMove {
  const { message, billable, retryAfterMs } = attempt;
  const shown = textOf(message);
  const failure = failureOf(attempt);

  if (!failure && isUsable(attempt)) {
    turn.append([{ role: 'assistant', json: JSON.stringify(message), shown, notes }]);
    return { continueAfterMs: 0 };
  }
  if (failure === 'aborted' && shown) {
    const { tool_calls: _halfReceived, ...stopped } = message;
    turn.append([{ role: 'assistant', json: JSON.stringify(stopped), shown, notes }]);
    return { continueAfterMs: 0 };
  }

  // A request that was refused outright is not billed.
  if (failure === 'filtered') turn.setAside(billable ? flaggedOutput(turn) : flaggedInput(turn), 'filtered');
  const next = planRecovery(turn, failure, retryAfterMs);
  if (billable) {
    // The last attempt's text stays on screen. Any other's is withdrawn, so a retry cannot double it.
    const stays = 'error' in next && failure !== 'filtered';
    const aside = failure ? 'incomplete' : 'unusable';
    turn.append([
      { role: 'assistant', json: JSON.stringify(message), shown: stays ? shown : '', aside, notes },
    ]);
  }
  return next;
}

function isUsable({ message, ending }: Reply): boolean {
  const calls = callsOf(message);
  if (calls.length === 0) return textOf(message) !== '';
  const named = calls.every((call) => call.id && call.function.name);
  return ending !== 'length' && named && new Set(calls.map(({ id }) => id)).size === calls.length;
}

function planRecovery(turn: Turn, failure: Failure | undefined, retryAfterMs: number | undefined): NextMove {
  const error = failure && FINAL[failure];
  if (error) return { error };

  let waitMs = retryAfterMs ?? backoffMs(turn.progress.retries);
  if (failure === 'bad_history' || failure === 'bad_request') {
    const refused = refusedEntries(turn, failure === 'bad_history');
    if (refused.length === 0) return { error: { code: 'model_unavailable', retryable: false } };
    turn.setAside(refused, 'refused');
    waitMs = 0;
  }
  if (turn.progress.retries >= MAX_RETRIES_PER_TURN || waitMs > MAX_RETRY_WAIT_MS)
    return { error: UNAVAILABLE };
  turn.progress.retries++;
  return { continueAfterMs: waitMs };
}
