// Money is counted in whole millionths of a dollar, so that sums are exact.
import type { Bill } from '../agent/turn.ts';
import type { Settings } from '../config/settings.ts';

export const MICRO_USD = 1_000_000;

export function worstCaseCost(
  { MODEL_PRICES: prices, MAX_COMPLETION_TOKENS }: Settings,
  promptTokens: number,
): number {
  return Math.ceil(
    promptTokens * Math.max(prices.input, prices.cached) + MAX_COMPLETION_TOKENS * prices.output,
  );
}

export function actualCost(
  { MODEL_PRICES: prices }: Settings,
  { billable, usage }: Bill,
  reserved: number,
): number {
  if (!usage) return billable ? reserved : 0;
  const cached = Math.min(usage.cached, usage.prompt);
  return Math.ceil(
    (usage.prompt - cached) * prices.input + cached * prices.cached + usage.completion * prices.output,
  );
}
