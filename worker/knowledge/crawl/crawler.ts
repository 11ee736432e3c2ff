import { HOUR_MS, MINUTE_MS } from '../../time.ts';
import { fingerprint, readPage } from '../extract/page.ts';
import { MAX_FETCHES_PER_BATCH, MAX_PAGE_BYTES, MAX_PAGES } from '../limits.ts';
import type { PageStore } from '../search/store.ts';
import { CrawlError, type CrawlState, nextIn } from './crawl-state.ts';
import { addPages, fetchRobots, fetchSitemap, fetchStart, noteFailure } from './discover.ts';
import { type Download, download } from './download.ts';
import { type Robots, readRobots } from './robots.ts';

const MAX_BATCH_MS = MINUTE_MS;
const PAUSE_MS = 1000;
const MAX_SLOW_DOWNS = 3;
const MAX_FAILURES_IN_A_ROW = 25;

/** Takes a crawl one batch further. A step makes one fetch at most, and a redirect takes a step of its own. */
export class Crawler {
  readonly #crawl: CrawlState;
  readonly #store: PageStore;
  #robots: Robots;
  /** Set when the site wants a rest, which ends the batch. */
  #restMs = 0;

  constructor(crawl: CrawlState, store: PageStore) {
    this.#crawl = crawl;
    this.#store = store;
    this.#robots = this.#readRobots();
  }

  /** Returns how long to wait before the next batch. */
  async run(rowsLeft: number): Promise<number> {
    const deadline = Date.now() + MAX_BATCH_MS;
    for (let steps = 0; steps < MAX_FETCHES_PER_BATCH; steps++) {
      if (this.#restMs > 0 || this.#store.rowsWritten >= rowsLeft || Date.now() > deadline) break;
      await this.#step();
    }
    return Math.max(PAUSE_MS, this.#restMs);
  }

  async #step(): Promise<void> {
    const crawl = this.#crawl;
    switch (crawl.stage) {
      case 'robots':
        await fetchRobots(crawl);
        this.#robots = this.#readRobots();
        return;
      case 'start':
        return fetchStart(crawl, this.#robots);
      case 'sitemaps':
        return fetchSitemap(crawl);
      case 'pages': {
        const url = nextIn(crawl.pages);
        if (url && crawl.kept.size < MAX_PAGES) return this.#visit(url);
        crawl.capped ||= url !== undefined;
        return this.#endVisits();
      }
      case 'sweep': {
        const [stale] = this.#unseenPages();
        if (stale) this.#store.remove(stale.id);
        else crawl.stage = 'done';
      }
    }
  }

  async #visit(url: string): Promise<void> {
    const crawl = this.#crawl;
    if (!this.#robots.allows(url)) {
      crawl.pages.visited++;
      return this.#leaveOut('refusals', `robots.txt forbids ${url}.`);
    }
    const answer = await download(url, MAX_PAGE_BYTES);
    this.#restMs = this.#robots.delayMs;
    if (answer.kind === 'failed' && answer.slowDownMs !== undefined && crawl.slowDowns++ < MAX_SLOW_DOWNS) {
      this.#restMs = Math.min(Math.max(answer.slowDownMs, MINUTE_MS), HOUR_MS);
      return;
    }

    crawl.pages.visited++;
    if (answer.kind === 'failed') return this.#keepOldCopy(url, answer.reason);
    crawl.failuresInARow = 0;
    crawl.slowDowns = 0;
    if (answer.kind === 'moved') addPages(crawl, [answer.location.href], url);
    else if (answer.kind === 'gone') this.#leaveOut('misses', `${url} ${answer.reason}.`);
    else await this.#index(url, answer);
  }

  async #index(url: string, answer: Download & { kind: 'ok' }): Promise<void> {
    const crawl = this.#crawl;
    const { page, links, base } = readPage(url, answer);
    if (crawl.followsLinks) addPages(crawl, links, base);
    if (!page) return this.#leaveOut('refusals', `${url} is marked noindex.`);
    if (page.passages.length === 0) {
      return this.#leaveOut('misses', `${url} has no text. A page that needs JavaScript cannot be read.`);
    }
    const hash = await fingerprint(page);
    if (crawl.fingerprints.has(hash)) return;
    crawl.fingerprints.add(hash);
    crawl.kept.add(this.#store.put(page, hash));
  }

  #leaveOut(tally: 'misses' | 'refusals', sentence: string): void {
    this.#crawl[tally]++;
    this.#crawl.firstMiss ??= sentence;
  }

  #keepOldCopy(url: string, reason: string): void {
    const crawl = this.#crawl;
    noteFailure(crawl, `${url} ${reason}.`);
    if (++crawl.failuresInARow >= MAX_FAILURES_IN_A_ROW) {
      throw new CrawlError(`${MAX_FAILURES_IN_A_ROW} pages in a row failed. ${url} ${reason}.`);
    }
    const known = this.#store.find(url);
    if (known) crawl.kept.add(known.id);
  }

  #endVisits(): void {
    const crawl = this.#crawl;
    if (crawl.failures > 0 && crawl.kept.size < MAX_PAGES) {
      // What failed may have been the only way to these pages, so each is asked for directly.
      const unseen = this.#unseenPages().map(({ url }) => url);
      addPages(crawl, unseen, crawl.start);
      if (nextIn(crawl.pages)) return;
    }
    // A site that seems to have lost every page is more likely broken, unless it has asked us to leave.
    if (crawl.fingerprints.size === 0 && crawl.refusals <= crawl.misses + crawl.failures) {
      const cause = crawl.firstFailure ?? crawl.firstMiss ?? 'Every page redirects away.';
      throw new CrawlError(`No page could be read. ${cause}`);
    }
    crawl.stage = 'sweep';
  }

  #unseenPages() {
    return this.#store.list().filter(({ id }) => !this.#crawl.kept.has(id));
  }

  #readRobots(): Robots {
    return readRobots(new URL(this.#crawl.start).origin, this.#crawl.robotsText);
  }
}
