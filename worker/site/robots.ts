import robotsParser from 'robots-parser';
import { CRAWLER_NAME } from './download.ts';

const MAX_DELAY_SECONDS = 30;

export type Robots = ReturnType<typeof readRobots>;

export function readRobots(origin: string, text: string) {
  const rules = robotsParser(`${origin}/robots.txt`, text);
  return {
    allows: (url: string) => !rules.isDisallowed(url, CRAWLER_NAME),
    sitemaps: rules.getSitemaps(),
    delayMs: Math.min(rules.getCrawlDelay(CRAWLER_NAME) ?? 0, MAX_DELAY_SECONDS) * 1000,
  };
}

/** Reads robots meta tags and `X-Robots-Tag`, where "otherbot: noindex" is not meant for us. */
export function readDirectives(values: string[]): { index: boolean; follow: boolean } {
  const directives = new Set<string>();
  for (const value of values) {
    let addressee = CRAWLER_NAME;
    for (const word of value.toLowerCase().split(/[,;]/)) {
      const [, name, rest = word] = /^\s*([a-z_-]+)\s*:(.*)/.exec(word) ?? [];
      // In "max-image-preview: none", the name is a directive's, and not a crawler's.
      if (name && /^(max-|unavailable_after)/.test(name)) continue;
      addressee = name ?? addressee;
      if (addressee === CRAWLER_NAME) for (const directive of rest.split(/\s+/)) directives.add(directive);
    }
  }
  const allowed = (denial: string) => !directives.has(denial) && !directives.has('none');
  return { index: allowed('noindex'), follow: allowed('nofollow') };
}
