import { setTimeout as sleep } from 'node:timers/promises';
import { type Browser, PredefinedNetworkConditions } from 'puppeteer-core';
import { kimiChat, type Product } from '../browser/products.ts';
import { launchBrowser, openTab } from '../browser/tab.ts';
import { format, type Result } from '../report.ts';
import type { Rig } from '../support/rig.ts';
import { interleaved, median } from '../support/statistics.ts';

const ROUNDS = 3;
const SLOW_4G = PredefinedNetworkConditions['Slow 4G'];

export async function tapToType(rig: Rig): Promise<Result[]> {
  const product = await kimiChat(rig);
  const browser = await launchBrowser(rig);
  const taps = await interleaved(ROUNDS, {
    English: () => tap(browser, product, 'en'),
    German: () => tap(browser, product, 'de'),
  });
  return Object.entries(taps).map(([language, samples]) => {
    const trips = Math.max(...samples.map((sample) => sample.trips));
    return {
      what: `From a tap to typing, cold, in ${language}`,
      figure: `${trips} round trip${trips === 1 ? '' : 's'}; ${format(median(samples.map(({ ms }) => ms)))} ms on slow 4G`,
      target: 'one round trip',
      holds: trips === 1,
    };
  });
}

async function tap(browser: Browser, product: Product, language: string) {
  const { page, addScript, close } = await openTab(browser, product);
  await page.evaluate((lang) => (document.documentElement.lang = lang), language);
  await addScript();
  await sleep(200);
  const session = await page.createCDPSession();
  await session.send('Network.enable');
  const { latency = 0, download: downloadThroughput = 0, upload: uploadThroughput = 0 } = SLOW_4G;
  await session.send('Network.emulateNetworkConditions', {
    offline: false,
    latency,
    downloadThroughput,
    uploadThroughput,
  });
  const sample = await page.evaluate(async () => {
    const root = document.querySelector('kimi-chat')?.shadowRoot;
    const start = performance.now();
    // With no hover before it, as on a phone.
    root?.querySelector('button')?.click();
    while (!root?.querySelector('.panel:not([hidden]) textarea')) await new Promise(requestAnimationFrame);
    const ms = performance.now() - start;
    const finished = (performance.getEntriesByType('resource') as PerformanceResourceTiming[]).filter(
      ({ startTime }) => startTime >= start,
    );
    // A request that began after another had ended is a further trip.
    let trips = 0;
    let tripEnd = 0;
    for (const { startTime, responseEnd } of finished) {
      if (startTime < tripEnd) continue;
      trips++;
      tripEnd = responseEnd;
    }
    return { ms, trips };
  });
  await close();
  return sample;
}
