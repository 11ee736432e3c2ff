import { setTimeout as sleep } from 'node:timers/promises';
import type { Browser } from 'puppeteer-core';
import type { Product } from './products.ts';
import { openTab } from './tab.ts';

/** For an opening animation to end, and for the last paint to be made. */
const SETTLE_MS = 500;
/** A link's address and a fence's language need not be shown. */
const UNSHOWN = /\]\([^)]*\)|```\w+/g;

/** What the main thread spends from sending a question to the last paint of this answer. */
export async function streamAnswer(browser: Browser, product: Product, deltas: string[]) {
  const { page, addScript, measure, close } = await openTab(browser, product);
  await addScript();
  if (product.launcher) await page.locator(product.launcher).click();
  await page.waitForSelector(product.input, { visible: true });
  await product.willAnswer(deltas);
  await sleep(SETTLE_MS);

  const cost = await measure(async () => {
    await page.evaluate(product.ask, 'How do I brew tea?');
    await sleep(SETTLE_MS);
  });
  checkRendered(deltas.join(''), await page.$eval(product.answer, (answer) => answer.textContent));
  await close();
  return cost;
}

export type StreamCost = Awaited<ReturnType<typeof streamAnswer>>;

function checkRendered(source: string, shown: string): void {
  if (shown.includes('**')) throw new Error('The answer is shown as Markdown source.');
  let position = 0;
  for (const [word] of source.replace(UNSHOWN, ' ').matchAll(/\w+/g)) {
    const found = shown.indexOf(word, position);
    if (found < 0) throw new Error(`The answer lacks "${word}" after ${position} characters.`);
    position = found + word.length;
  }
}
