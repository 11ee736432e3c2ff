import robotsParser from 'robots-parser';
import { CRAWLER_NAME } from '../extract/directives.ts';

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
