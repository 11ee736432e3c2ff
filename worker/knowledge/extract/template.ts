// What a site repeats on its pages, learnt from a few of them.
import type { Passage } from '../page.ts';
import type { Served } from './page.ts';

/** How many pages a crawl shows to `addSample` before it reads any. */
export const SAMPLE_PAGES = 8;

/** Kept between batches, in the crawl's one row: plain data of 100 KB at most. */
export interface Samples {
  count: number;
}

/** Kept like `Samples`. */
export interface SiteTemplate {
  /** What repeats and informs, such as opening hours. It is indexed once, as a page of its own. */
  siteWide: Passage[];
}

export function newSamples(): Samples {
  return { count: 0 };
}

export function addSample(samples: Samples, _url: string, _served: Served): void {
  samples.count++;
}

export function templateFrom(_samples: Samples): SiteTemplate {
  return { siteWide: [] };
}
