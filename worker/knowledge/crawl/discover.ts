// The stages that find out where the pages are. Each call makes one fetch at most.

import {
  MAX_ADDRESSES,
  MAX_REDIRECTS,
  MAX_ROBOTS_BYTES,
  MAX_SITEMAP_BYTES,
  MAX_SITEMAPS,
} from '../limits.ts';
import { CrawlError, type CrawlState, nextIn } from './crawl-state.ts';
import { download } from './download.ts';
import type { Robots } from './robots.ts';
import { isBelow, isSameSite, onSite } from './scope.ts';
import { readSitemap } from './sitemap.ts';

const NOT_A_PAGE =
  /\.(avif|css|csv|docx?|gif|gz|ico|jpe?g|js|json|mov|mp[34]|pdf|png|svg|web[mp]|xlsx?|xml|zip)$/i;

export async function fetchRobots(crawl: CrawlState): Promise<void> {
  const answer = await download(crawl.robotsUrl, MAX_ROBOTS_BYTES);
  // RFC 9309: a robots.txt that fails forbids everything, and one that is missing forbids nothing.
  if (answer.kind === 'failed') throw new CrawlError(`${crawl.robotsUrl} ${answer.reason}.`);
  const follows = answer.kind === 'moved' && isSameSite(answer.location, crawl.start);
  if (follows && crawl.redirects.robots++ < MAX_REDIRECTS) {
    crawl.robotsUrl = answer.location.href;
    return;
  }
  crawl.robotsText = answer.kind === 'ok' ? answer.text : '';
  crawl.stage = 'start';
}

/** Settles the origin, and whether SITE_URL is a sitemap or a page. */
export async function fetchStart(crawl: CrawlState, robots: Robots): Promise<void> {
  const { start } = crawl;
  const namesSitemap = /\.xml(\.gz)?$/i.test(new URL(start).pathname);
  const answer = namesSitemap || robots.allows(start) ? await download(start, MAX_SITEMAP_BYTES) : undefined;
  if (answer?.kind === 'moved') return followStart(crawl, answer.location);
  if (answer?.kind === 'failed' || (answer?.kind === 'gone' && namesSitemap)) {
    throw new CrawlError(`${start} ${answer.reason}.`);
  }

  crawl.stage = 'sitemaps';
  if (namesSitemap || (answer?.kind === 'ok' && /[/-](xml|gzip)/.test(answer.type))) {
    crawl.folder = '/';
    crawl.sitemaps.urls.add(start);
    crawl.start = new URL('/', start).href;
  } else {
    crawl.startIsPage = answer?.kind === 'ok';
    const usual = robots.sitemaps.length > 0 ? robots.sitemaps : ['/sitemap.xml'];
    addSitemaps(crawl, [...(crawl.folder === '/' ? [] : [`${crawl.folder}sitemap.xml`]), ...usual]);
  }
}

function followStart(crawl: CrawlState, target: URL): void {
  if (!isSameSite(target, crawl.start)) {
    throw new CrawlError(
      `${crawl.start} redirects to another site. If that is yours, set SITE_URL to ${target}.`,
    );
  }
  if (crawl.redirects.start++ >= MAX_REDIRECTS) throw new CrawlError(`${crawl.start} redirects too often.`);
  if (target.origin !== new URL(crawl.start).origin) {
    crawl.stage = 'robots';
    crawl.robotsUrl = `${target.origin}/robots.txt`;
  }
  crawl.start = target.origin + target.pathname + target.search;
}

export async function fetchSitemap(crawl: CrawlState): Promise<void> {
  const url = nextIn(crawl.sitemaps);
  if (!url) {
    crawl.stage = 'pages';
    crawl.followsLinks = crawl.pages.urls.size === 0;
    if (crawl.followsLinks || crawl.startIsPage) addPages(crawl, [crawl.start], crawl.start);
    if (crawl.pages.urls.size > 0) return;
    throw new CrawlError(`SITE_URL leads to ${crawl.start}, which is not a page below ${crawl.folder}.`);
  }

  const answer = await download(url, MAX_SITEMAP_BYTES);
  crawl.sitemaps.visited++;
  if (answer.kind === 'failed') noteFailure(crawl, `${url} ${answer.reason}.`);
  if (answer.kind === 'moved') addSitemaps(crawl, [answer.location.href]);
  if (answer.kind === 'ok') {
    const { pages, sitemaps } = readSitemap(answer.text);
    addSitemaps(crawl, sitemaps);
    addPages(crawl, pages, url);
  }
}

export function noteFailure(crawl: CrawlState, sentence: string): void {
  crawl.failures++;
  crawl.firstFailure ??= sentence;
}

export function addPages(crawl: CrawlState, links: string[], base: string): void {
  const { origin } = new URL(crawl.start);
  for (const link of links) {
    const url = onSite(origin, link, base);
    if (!url || !isBelow(crawl.folder, url) || NOT_A_PAGE.test(url.pathname)) continue;
    if (crawl.pages.urls.size < MAX_ADDRESSES) crawl.pages.urls.add(url.href);
    else crawl.capped ||= !crawl.pages.urls.has(url.href);
  }
}

function addSitemaps(crawl: CrawlState, links: string[]): void {
  const { origin } = new URL(crawl.start);
  for (const link of links) {
    const url = onSite(origin, link, origin);
    if (!url) continue;
    if (crawl.sitemaps.urls.size < MAX_SITEMAPS) crawl.sitemaps.urls.add(url.href);
    else crawl.capped = true;
  }
}
