import { Deployed, Fault } from './deployed.ts';
import * as checks from './deployed-checks.ts';

const NAME_COLUMN = 22;

/** Checks a deployed Worker from outside, for the price of one answer. Resolves to whether nothing failed. */
export async function doctorAt(address: string): Promise<boolean> {
  const outcomes: string[] = [];

  async function check(name: string, run: () => Promise<string>): Promise<boolean> {
    const [outcome, words] = await run().then(
      (seen) => ['ok', seen] as const,
      (error) => [error instanceof checks.Warning ? 'warn' : 'FAIL', String(error.message)] as const,
    );
    // Some of the words are the server's, and must not steer the terminal.
    console.log(`${outcome.padEnd(4)}  ${name.padEnd(NAME_COLUMN)}  ${words.replace(/\p{Cc}+/gu, ' ')}`);
    outcomes.push(outcome);
    return outcome !== 'FAIL';
  }

  try {
    const worker = new Deployed(address);
    // Every other check would fail for the same reason.
    await checks.readHealth(worker);
    const isSetUp = await check('settings', () => checks.checkSettings(worker));
    await check("the widget's files", () => checks.checkFiles(worker));
    if (isSetUp) {
      const answered = await check('a streamed answer', () => checks.checkAnswer(worker));
      if (worker.hasConversation) {
        if (answered) await check('a reconnect', () => checks.checkReconnect(worker));
        await check('erasing the test', () => checks.checkErasure(worker));
      }
      await check('status', () => checks.checkStatus(worker));
    }
    await check('the crawl', () => checks.checkCrawl(worker));
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    await check('the Worker', () => Promise.reject(error));
  }
  const passed = !outcomes.includes('FAIL');
  console.log(passed ? '\nNo check failed.' : '\nPut right what failed, and run this again.');
  return passed;
}
