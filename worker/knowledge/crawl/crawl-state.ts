import { MAX_ADDRESSES, MAX_PAGES, MAX_SITEMAPS } from '../limits.ts';
import { folderOf } from './scope.ts';

/** A crawl between two batches. It is stored as one row, so an unchanged page costs no write. */
export interface CrawlState {
  stage: 'robots' | 'start' | 'sitemaps' | 'pages' | 'sweep' | 'done';
  /** SITE_URL, or where it has redirected to. Its origin is the only one that pages are read from. */
  start: string;
  /** True if the start is itself a page, which is indexed even if no sitemap lists it. */
  startIsPage: boolean;
  folder: string;
  robotsUrl: string;
  robotsText: string;
  /** Followed so far, from robots.txt or from the start. */
  redirects: { robots: number; start: number };
  sitemaps: Frontier;
  pages: Frontier;
  followsLinks: boolean;
  /** The ids of the pages that stay in the index. */
  kept: Set<number>;
  /** One for each page that was read. A second address with the same text is left out. */
  fingerprints: Set<string>;
  failures: number;
  failuresInARow: number;
  /** How often the site has just answered "too many requests". */
  slowDowns: number;
  /** Pages that robots.txt or `noindex` keeps out. */
  refusals: number;
  /** Pages that are gone, or have no text. */
  misses: number;
  capped: boolean;
  /** Why the first page that was left out was left out, as a sentence. */
  firstMiss?: string;
  firstFailure?: string;
}

/** Addresses stay after their visit, so that none is added twice. */
export interface Frontier {
  urls: Set<string>;
  visited: number;
}

/** Ends a crawl and leaves the index as it is. The message is for the owner. */
export class CrawlError extends Error {}

export function newCrawl(siteUrl: string): CrawlState {
  return {
    stage: 'robots',
    start: siteUrl.replace(/#.*/, ''),
    startIsPage: false,
    folder: folderOf(siteUrl),
    robotsUrl: new URL('/robots.txt', siteUrl).href,
    robotsText: '',
    redirects: { robots: 0, start: 0 },
    sitemaps: { urls: new Set(), visited: 0 },
    pages: { urls: new Set(), visited: 0 },
    followsLinks: false,
    kept: new Set(),
    fingerprints: new Set(),
    failures: 0,
    failuresInARow: 0,
    slowDowns: 0,
    refusals: 0,
    misses: 0,
    capped: false,
  };
}

export function nextIn({ urls, visited }: Frontier): string | undefined {
  return urls.values().drop(visited).next().value;
}

/** What the owner should know about a crawl that has ended. */
export function shortcomingOf(crawl: CrawlState): string | undefined {
  const { kept, capped, failures, firstFailure, firstMiss } = crawl;
  if (kept.size === 0) return `No page may be indexed. ${firstMiss}`;
  if (failures > 0)
    return `${failures} of the site's addresses failed, and any older copy stays. ${firstFailure}`;
  if (!capped) return;
  const caps = `${MAX_PAGES} pages, ${MAX_ADDRESSES} addresses or ${MAX_SITEMAPS} sitemaps`;
  return `The site has more than ${caps}, so some is left out. Point SITE_URL at a folder or a shorter sitemap.`;
}
