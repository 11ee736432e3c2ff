import type { MiddlewareHandler } from 'hono';
import { logError } from '../log.ts';
import { siteIndex } from '../objects.ts';
import type { AppEnv } from './context.ts';

/** Wakes the index on an isolate's first request, which neither waits for it nor fails with it. */
export function startCrawl(): MiddlewareHandler<AppEnv> {
  let startedFor: string | undefined;

  async function start(siteUrl: string): Promise<void> {
    startedFor = siteUrl;
    try {
      await siteIndex().ensureStarted();
    } catch (error) {
      startedFor = undefined;
      logError('crawl_start_failed', error);
    }
  }

  return (c, next) => {
    const { SITE_URL } = c.var.setup.settings;
    if (SITE_URL && SITE_URL !== startedFor) c.executionCtx.waitUntil(start(SITE_URL));
    return next();
  };
}
