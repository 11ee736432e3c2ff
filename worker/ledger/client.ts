// A conversation's side of its dealings with the Ledger.
import type { Cause } from '../agent/cause.ts';
import type { PromptSize } from '../agent/prompt.ts';
import type { Bill, Reservation } from '../agent/turn.ts';
import type { Settings } from '../config/settings.ts';
import { logError } from '../log.ts';
import { ledger } from '../objects.ts';
import { backoffMs } from '../retry.ts';
import { estimatedCost, reportedCost, worstCaseCost } from './cost.ts';

const MAX_RETRIES = 2;

/**
 * If a conversation restarts, nobody knows how much of the reply had come. So the Ledger holds an upper
 * bound: this at first, and twice the reply's size whenever it is passed. Most replies never pass it.
 */
const FIRST_BOUND_BYTES = 2048;

interface ReservationRequest {
  conversation: string;
  visitor: string;
  size: PromptSize;
  urgent: boolean;
  signal: AbortSignal;
  onWait(): void;
}

export async function reserve(settings: Settings, request: ReservationRequest): Promise<Reservation | Cause> {
  const { conversation, visitor, size, signal, urgent } = request;
  let boundBytes = FIRST_BOUND_BYTES;
  const claim = {
    conversation,
    visitor,
    id: crypto.randomUUID(),
    cost: worstCaseCost(settings, size.atMost),
    costIfLost: estimatedCost(settings, size, boundBytes),
  };

  function cost({ billable, usage, receivedBytes = 0 }: Bill): number {
    if (usage) return reportedCost(settings, usage);
    return billable ? estimatedCost(settings, size, receivedBytes) : 0;
  }
  function noteReceived(bytes: number): void {
    if (bytes <= boundBytes) return;
    boundBytes = 2 * bytes;
    const costIfLost = estimatedCost(settings, size, boundBytes);
    void persist(() => ledger().raiseCostIfLost({ ...claim, costIfLost }));
  }
  async function settle(bill: Bill): Promise<void> {
    await persist(() => ledger().settle(claim, cost(bill), bill));
  }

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
  if (decision && decision !== 'withdrawn' && !signal.aborted) {
    return decision === 'granted' ? { cost, noteReceived, settle } : decision;
  }
  // The claim may have been granted all the same, and nothing was sent.
  await settle({ billable: false });
  return 'ledger_down';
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
