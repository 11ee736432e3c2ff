import type { Env } from '../config/settings.ts';
import { streamLines } from '../lines.ts';
import type { Setup } from '../setup.ts';
import { runChecks } from './checks.ts';
import type { Finding } from './finding.ts';

/** A Worker that the doctor runs locally around the owner's entry file. It is never deployed. */
export function createDoctor(setupFor: (env: Env) => Setup): ExportedHandler<Env> {
  async function* lines(env: Env) {
    const { agent, problems } = setupFor(env);
    const settings = problems.map((problem): Finding => ({ name: 'settings', problem }));
    for await (const finding of settings.length > 0 ? settings : runChecks(agent)) {
      yield JSON.stringify(finding);
    }
  }
  // Of the content types, only this one is passed on as it is written.
  const headers = { 'Content-Type': 'text/event-stream' };
  return { fetch: (_, env) => new Response(streamLines(lines(env)), { headers }) };
}
