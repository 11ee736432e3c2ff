// Puppeteer, because it can leave network inspection off, which would charge the page for each chunk.
import { chromium } from '@playwright/test';
import { type Browser, launch } from 'puppeteer-core';
import type { Rig } from '../support/rig.ts';
import type { Product } from './products.ts';

const LONGEST_ANSWER_MS = 15 * 60_000;

export async function launchBrowser(rig: Rig): Promise<Browser> {
  const browser = await launch({
    executablePath: process.env.CHROMIUM_PATH ?? chromium.executablePath(),
    args: ['--no-sandbox', '--no-proxy-server', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
    defaultViewport: { width: 1280, height: 800 },
    networkEnabled: false,
    protocolTimeout: LONGEST_ANSWER_MS,
  });
  rig.onStop(() => browser.close());
  return browser;
}

/** A product's page, still without its script, in a window and a process of its own and with an empty cache. */
export async function openTab(browser: Browser, product: Product) {
  const context = await browser.createBrowserContext();
  const page = await context.newPage();
  await page.goto(product.pageUrl);
  const session = await page.createCDPSession();
  // The thread's CPU time, so that waiting for a core does not count.
  await session.send('Performance.enable', { timeDomain: 'threadTicks' });

  async function readMetrics() {
    const { metrics } = await session.send('Performance.getMetrics');
    return (name: string) => metrics.find((metric) => metric.name === name)?.value ?? Number.NaN;
  }

  return {
    page,
    close: () => context.close(),
    addScript: () =>
      page.evaluate(
        (script) =>
          new Promise<void>((resolve, onerror) => {
            const onload = () => resolve();
            document.body.append(
              Object.assign(document.createElement('script'), script, { onload, onerror }),
            );
          }),
        product.script,
      ),
    /** What the main thread did during the action. */
    async measure(action: () => Promise<unknown>) {
      const before = await readMetrics();
      await action();
      const after = await readMetrics();
      const change = (name: string) => after(name) - before(name);
      return {
        taskMs: 1000 * change('TaskDuration'),
        scriptMs: 1000 * change('ScriptDuration'),
        layoutMs: 1000 * (change('LayoutDuration') + change('RecalcStyleDuration')),
        layoutsPerSecond: change('LayoutCount') / change('Timestamp'),
      };
    },
  };
}
