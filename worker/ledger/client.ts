// A conversation's side of its dealings with the Ledger.
import type { AnswerError } from '../../shared/errors.ts';
import type { Bill, Reservation } from '../agent/turn.ts';
import type { Settings } from '../config/settings.ts';
import { logError } from '../log.ts';
import { ledger } from '../objects.ts';
import { backoffMs } from '../retry.ts';
import { actualCost, worstCaseCost } from './cost.ts';
import type { Decision } from './queue.ts';

const MAX_RETRIES = 2;

const UNREACHABLE: AnswerError = { code: 'internal', retryable: true };

const REFUSALS: Record<Exclude<Decision, 'granted'>, AnswerError> = {
  withdrawn: UNREACHABLE,
  queue_full: { code: 'rate_limited', retryable: true },
  site_budget: { code: 'budget_exhausted', retryable: false },
  visitor_budget: { code: 'budget_exhausted', retryable: false },
};

interface ReservationRequest {
  conversation: string;
  visitor: string;
  promptTokens: number;
  urgent: boolean;
  signal: AbortSignal;
  onWait(): void;
}

export async function reserve(
  settings: Settings,
  request: ReservationRequest,
): Promise<Reservation | AnswerError> {
  const { conversation, visitor, signal, urgent } = request;
  const claim = {
    conversation,
    visitor,
    id: crypto.randomUUID(),
    cost: worstCaseCost(settings, request.promptTokens),
  };
  const cost = (bill: Bill) => actualCost(settings, bill, claim.cost);
  const settle = async (bill: Bill) => {
    await persist(() => ledger().settle(claim, cost(bill), bill));
  };

  const decision = await persist(async () => {
    if (signal.aborted) return 'withdrawn';
    // Calls on one stub arrive in order, so a withdrawal cannot overtake its claim.
    const stub = ledger();
    const withdraw = () => void stub.settle(claim, 0, { billable: false }).catch(() => {});
    signal.addEventListener('abort', withdraw);
    try {
      return await stub.reserve(claim, urgent, async () => request.onWait());
    } finally {
      signal.removeEventListener('abort', withdraw);
    }
  });
  if (decision && !signal.aborted) return decision === 'granted' ? { cost, settle } : REFUSALS[decision];
  // The claim may have been granted all the same, and nothing was sent.
  await settle({ billable: false });
  return UNREACHABLE;
}

export async function abandon(conversation: string): Promise<void> {
  await persist(() => ledger().abandon(conversation));
}

/** Rides out a restart of the Ledger. If it stays down, a reservation expires there by itself. */
async function persist<T>(call: () => Promise<T>): Promise<T | undefined> {
  for (let retries = 0; ; retries++) {
    try {
      return await call();
    } catch (error) {
      logError('ledger_unreachable', error);
      if (retries === MAX_RETRIES) return;
      await scheduler.wait(backoffMs(retries));
    }
  }
}
