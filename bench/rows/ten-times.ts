import { setTimeout as sleep } from 'node:timers/promises';
import { kimiChat } from '../browser/products.ts';
import { streamAnswer } from '../browser/stream-answer.ts';
import { launchBrowser } from '../browser/tab.ts';
import { format, type Result } from '../report.ts';
import type { Rig } from '../support/rig.ts';
import { mean } from '../support/statistics.ts';
import { markdownDeltas, type Shape } from '../support/texts.ts';

const SHAPES: Shape[] = ['prose', 'list', 'table', 'code block'];
const DELTAS = 5000;
const SHORT_RUNS = 4;
const MS_BETWEEN_SHORT_RUNS = 15_000;

/**
 * A long answer takes 250 seconds, so the shapes run side by side. The short answers are spread over
 * the same time, because even CPU time rises and falls with what else the machine is doing.
 */
export async function tenTimes(rig: Rig): Promise<Result[]> {
  const browser = await launchBrowser(rig);
  const lanes = await Promise.all(
    SHAPES.map(async (shape) => ({ shape, forLong: await kimiChat(rig), forShort: await kimiChat(rig) })),
  );

  return Promise.all(
    lanes.map(async ({ shape, forLong, forShort }, lane) => {
      const [long, ...shorts] = await Promise.all([
        streamAnswer(browser, forLong, markdownDeltas(shape, 10 * DELTAS)),
        ...Array.from({ length: SHORT_RUNS }, async (_, run) => {
          await sleep((run * lanes.length + lane) * MS_BETWEEN_SHORT_RUNS);
          return streamAnswer(browser, forShort, markdownDeltas(shape, DELTAS));
        }),
      ]);
      const shortMs = mean(shorts.map(({ taskMs }) => taskMs));
      const shortRate = mean(shorts.map(({ layoutsPerSecond }) => layoutsPerSecond));
      const ratio = long.taskMs / shortMs;
      return {
        what: `Main thread, 200 KB as ${shape === 'prose' ? shape : `one ${shape}`}`,
        figure: `${format(long.taskMs)} ms, ${format(ratio, 1)}x; ${format(long.layoutsPerSecond, 1)} layouts a second`,
        beside: `20 KB: ${format(shortMs)} ms; ${format(shortRate, 1)} a second`,
        target: 'at most 12x',
        holds: ratio <= 12,
      };
    }),
  );
}
