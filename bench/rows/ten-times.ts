import type { Browser } from 'puppeteer-core';
import { kimiChat, type Product } from '../browser/products.ts';
import { streamAnswer } from '../browser/stream-answer.ts';
import { launchBrowser } from '../browser/tab.ts';
import { format, type Result } from '../report.ts';
import type { Rig } from '../support/rig.ts';
import { markdownDeltas, type Shape } from '../support/texts.ts';

const SHAPES: Shape[] = ['prose', 'list', 'table', 'code block'];
const DELTAS = 5000;

/** The long answer takes 250 seconds, so the shapes run side by side. */
export async function tenTimes(rig: Rig): Promise<Result[]> {
  const lanes = await Promise.all(SHAPES.map(async (shape) => ({ shape, product: await kimiChat(rig) })));
  const browser = await launchBrowser(rig);
  return Promise.all(lanes.map(({ shape, product }) => compareLengths(browser, product, shape)));
}

async function compareLengths(browser: Browser, product: Product, shape: Shape): Promise<Result> {
  const stream = (count: number) => streamAnswer(browser, product, markdownDeltas(shape, count));
  const before = await stream(DELTAS);
  const long = await stream(10 * DELTAS);
  const after = await stream(DELTAS);
  const shortMs = (before.taskMs + after.taskMs) / 2;
  const ratio = long.taskMs / shortMs;
  return {
    what: `Main thread, 200 KB as ${shape === 'prose' ? shape : `one ${shape}`}`,
    figure: `${format(long.taskMs)} ms, ${format(ratio, 1)}x; ${format(long.layoutsPerSecond, 1)} layouts a second`,
    beside: `20 KB: ${format(shortMs)} ms; ${format(after.layoutsPerSecond, 1)} a second`,
    target: 'at most 12x',
    holds: ratio <= 12,
  };
}
