// Measures what a typical conversation uses, and divides the published limits by it.
import { setTimeout as sleep } from 'node:timers/promises';
import { format, type Result } from '../report.ts';
import type { Rig } from '../support/rig.ts';
import { serveSite, waitForIndex } from '../support/searchable-site.ts';
import { sum } from '../support/statistics.ts';
import { type Tallies, total } from '../support/tally.ts';
import { holdTypicalConversation, type ModelRequest } from '../support/typical-conversation.ts';

const FREE_PER_DAY = { rows: 100_000, objectRequests: 100_000, objectSeconds: 28 * 3600 };
/** For kimi-k3.1-pro. */
const USD_PER_MILLION = { input: 2, cached: 0.2, output: 10 };
const KIMI_TOP_TIER = { atOnce: 100, perMinute: 300 };
const OBJECT_REQUESTS_PER_SECOND = 1000;
const ASSUMED_TOKENS_PER_SECOND = 50;
/** On a later day the Ledger deletes the visitor's row and their counter of sessions. */
const SWEPT_ROWS = 2;
const SECONDS_PER_DAY = 86_400;
const MILLION = 1e6;
const SETTLE_MS = 1000;

export async function capacity(rig: Rig): Promise<Result[]> {
  const worker = await rig.meteredWorker({ SITE_URL: await serveSite(rig) });
  await waitForIndex(worker);
  await sleep(SETTLE_MS);
  await worker.takeTallies();
  const { requests, erase } = await holdTypicalConversation(worker);
  // Stands for its expiry.
  await erase();
  await sleep(SETTLE_MS);
  const tallies = await worker.takeTallies();
  const seconds = sum(requests.map(({ completion }) => completion)) / ASSUMED_TOKENS_PER_SECOND;
  return [freePlan(tallies, seconds), costAtKimi(requests), paidPlan(tallies, requests.length, seconds)];
}

function freePlan(tallies: Tallies, seconds: number): Result {
  const rows = total(tallies, 'rowsWritten') + SWEPT_ROWS;
  const calls = total(tallies, 'calls') + total(tallies, 'alarms');
  return tightest('Conversations a day on the Free plan', {
    [`rows written (${rows} each)`]: FREE_PER_DAY.rows / rows,
    [`object requests (${calls} each)`]: FREE_PER_DAY.objectRequests / calls,
    [`object time (${format(seconds)} s each)`]: FREE_PER_DAY.objectSeconds / seconds,
  });
}

function costAtKimi(requests: ModelRequest[]): Result {
  const tokens = (field: keyof ModelRequest) => sum(requests.map((request) => request[field]));
  const dollars = (cached: number) => {
    const { input, output, cached: hit } = USD_PER_MILLION;
    const cost = (tokens('prompt') - cached) * input + cached * hit + tokens('completion') * output;
    return `$${format(cost / MILLION, 3)}`;
  };
  return {
    what: 'A conversation at Kimi',
    figure: `${dollars(tokens('cached'))}: ${format(tokens('prompt'))} tokens in, ${format(tokens('cached'))} of them cached, ${format(tokens('completion'))} out`,
    beside: `${dollars(0)} with no cache hit`,
  };
}

function paidPlan(tallies: Tallies, modelRequests: number, seconds: number): Result {
  const ledgerCalls = tallies.Ledger?.calls ?? Number.NaN;
  return tightest('Conversations a day on the Paid plan', {
    [`Kimi's ${KIMI_TOP_TIER.perMinute} requests a minute (${modelRequests} each)`]:
      (KIMI_TOP_TIER.perMinute * SECONDS_PER_DAY) / 60 / modelRequests,
    [`Kimi's ${KIMI_TOP_TIER.atOnce} requests at once`]: (KIMI_TOP_TIER.atOnce * SECONDS_PER_DAY) / seconds,
    [`the Ledger (${ledgerCalls} calls each)`]: (OBJECT_REQUESTS_PER_SECOND * SECONDS_PER_DAY) / ledgerCalls,
  });
}

function tightest(what: string, conversationsByLimit: Record<string, number>): Result {
  const [figure = '', ...others] = Object.entries(conversationsByLimit)
    .sort(([, a], [, b]) => a - b)
    .map(([limit, count]) => `${format(Number(count.toPrecision(2)))} by ${limit}`);
  return { what, figure, beside: others.join('; ') };
}
