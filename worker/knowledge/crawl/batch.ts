import { logError } from '../../log.ts';
import { DAY_MS, HOUR_MS, secondsUntilTomorrow } from '../../time.ts';
import type { PageStore } from '../search/store.ts';
import { CrawlError, type CrawlState, shortcomingOf } from './crawl-state.ts';
import { Crawler } from './crawler.ts';

export interface BatchReport {
  state: 'idle' | 'crawling';
  queued: number;
  finishedAt?: number;
  problem?: string;
  /** Until the next batch, or the next crawl. */
  waitMs: number;
}

/** Runs one batch, and says how the crawl stands after it. A failure is a result, never a throw. */
export async function runBatch(crawl: CrawlState, store: PageStore, rowsLeft: number): Promise<BatchReport> {
  let waitMs: number;
  try {
    waitMs = await new Crawler(crawl, store).run(rowsLeft);
  } catch (error) {
    if (!(error instanceof CrawlError)) logError('crawl_failed', error);
    const cause = error instanceof CrawlError ? error.message : "The Worker's log has the cause.";
    return { state: 'idle', queued: 0, problem: `The last crawl failed. ${cause}`, waitMs: HOUR_MS };
  }

  if (crawl.stage === 'done') {
    return {
      state: 'idle',
      queued: 0,
      finishedAt: Date.now(),
      problem: shortcomingOf(crawl),
      waitMs: DAY_MS,
    };
  }
  const queued = crawl.pages.urls.size - crawl.pages.visited;
  if (store.rowsWritten < rowsLeft) return { state: 'crawling', queued, waitMs };
  const problem = "The crawl has used today's database writes. It goes on at 00:00 UTC.";
  return { state: 'crawling', queued, problem, waitMs: secondsUntilTomorrow() * 1000 };
}
