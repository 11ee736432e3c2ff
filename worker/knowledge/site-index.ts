import { DurableObject } from 'cloudflare:workers';
import { type Env, readSettings } from '../config/settings.ts';
import { log } from '../log.ts';
import { dayOf } from '../time.ts';
import { runBatch } from './crawl/batch.ts';
import { type CrawlState, newCrawl } from './crawl/crawl-state.ts';
import { MAX_ROWS_PER_DAY } from './limits.ts';
import type { ListedPage, Match, Page, Skip } from './page.ts';
import { PageStore } from './search/store.ts';

const RECORD_KEY = 'site-v1';
const CRAWL_KEY = 'crawl-v1';

/** The record, the crawl and the alarm, each with its key. */
const ROWS_PER_BATCH = 6;

/** What a page costs is known only once it is written, so the day's work stops this far short. */
const ROWS_IN_RESERVE = 2000;

export interface SiteStatus {
  state: 'idle' | 'crawling';
  pages: number;
  queued: number;
  startedAt?: number;
  /** When a crawl last ran to its end. A failed one does not count. */
  finishedAt?: number;
  /** When the next batch, or the next crawl, is due. */
  nextAt?: number;
  problem?: string;
}

interface SiteRecord {
  siteUrl: string;
  status: Omit<SiteStatus, 'pages'>;
  spent: { day: string; rows: number };
}

/** The one index of the owner's site. It crawls in batches, one for each alarm. */
export class SiteIndex extends DurableObject<Env> {
  #inBatch = false;

  async ensureStarted(): Promise<void> {
    const record = await this.#recordForSite();
    // While its handler runs, an alarm reads as unset.
    if (record && !this.#inBatch && (await this.ctx.storage.getAlarm()) === null) {
      await this.ctx.storage.setAlarm(record.status.nextAt ?? Date.now());
    }
  }

  /** Does nothing while a crawl is under way. */
  async crawlNow(): Promise<void> {
    const record = await this.#recordForSite();
    if (record?.status.state === 'idle') await this.#save(crawling(record), Date.now());
  }

  async status(): Promise<SiteStatus> {
    const record = await this.#recordForSite();
    if (!record) return { state: 'idle', pages: 0, queued: 0 };
    return { ...record.status, pages: new PageStore(this.ctx.storage).count() };
  }

  /** The best passages first. `finished` is false until a crawl has run to its end. */
  async search(
    query: string,
    visitorsPage?: string,
  ): Promise<{ matches: Match[]; empty: boolean; finished: boolean }> {
    const { pages, finishedAt } = await this.status();
    const matches = pages > 0 ? new PageStore(this.ctx.storage).search(query, visitorsPage) : [];
    return { matches, empty: pages === 0, finished: finishedAt !== undefined };
  }

  /** The first of these addresses that is indexed. */
  async read(spellings: string[]): Promise<(ListedPage & Page) | undefined> {
    if (!(await this.#recordForSite())) return;
    const store = new PageStore(this.ctx.storage);
    return spellings
      .values()
      .map((url) => store.read(url))
      .find(Boolean);
  }

  /** For /admin: every page, and what the latest crawls left out. */
  async inventory(): Promise<{ pages: ListedPage[]; skips: Skip[] }> {
    if (!(await this.#recordForSite())) return { pages: [], skips: [] };
    return { pages: new PageStore(this.ctx.storage).list(), skips: [] };
  }

  override async alarm(): Promise<void> {
    this.#inBatch = true;
    try {
      const record = await this.#recordForSite();
      if (record) await this.#runBatch(record.status.state === 'idle' ? crawling(record) : record);
      else await this.ctx.storage.deleteAll();
    } finally {
      this.#inBatch = false;
    }
  }

  async #runBatch(record: SiteRecord): Promise<void> {
    const { kv } = this.ctx.storage;
    const day = dayOf(Date.now());
    const rowsBefore = record.spent.day === day ? record.spent.rows : 0;
    const crawl = kv.get<CrawlState>(CRAWL_KEY) ?? newCrawl(record.siteUrl);
    const store = new PageStore(this.ctx.storage);

    const { waitMs, ...progress } = await runBatch(
      crawl,
      store,
      MAX_ROWS_PER_DAY - ROWS_IN_RESERVE - rowsBefore,
    );
    if (progress.state === 'idle') kv.delete(CRAWL_KEY);
    else kv.put(CRAWL_KEY, crawl);

    const rows = store.rowsWritten + ROWS_PER_BATCH;
    log('crawl_batch', { stage: crawl.stage, state: progress.state, queued: progress.queued, rows });
    const status = { ...record.status, problem: undefined, ...progress };
    await this.#save({ ...record, status, spent: { day, rows: rowsBefore + rows } }, Date.now() + waitMs);
  }

  /** Starts afresh when SITE_URL is new, so that another site's pages are never served. */
  async #recordForSite(): Promise<SiteRecord | undefined> {
    const siteUrl = readSettings(this.env).settings.SITE_URL;
    if (!siteUrl) return;
    const stored = this.ctx.storage.kv.get<SiteRecord>(RECORD_KEY);
    if (stored?.siteUrl === siteUrl) return stored;
    return this.ctx.blockConcurrencyWhile(async () => {
      await this.ctx.storage.deleteAll();
      const spent = stored?.spent ?? { day: '', rows: 0 };
      return this.#save(crawling({ siteUrl, status: { state: 'idle', queued: 0 }, spent }), Date.now());
    });
  }

  async #save(record: SiteRecord, nextAt: number): Promise<SiteRecord> {
    const saved = { ...record, status: { ...record.status, nextAt } };
    this.ctx.storage.kv.put(RECORD_KEY, saved);
    await this.ctx.storage.setAlarm(nextAt);
    return saved;
  }
}

function crawling(record: SiteRecord): SiteRecord {
  return { ...record, status: { ...record.status, state: 'crawling', startedAt: Date.now() } };
}
