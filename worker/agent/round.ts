import { execute, type Job } from './execute.ts';
import { callsIn, type Entry, loadedTools, type NewEntry } from './history.ts';
import { MAX_RESULT_BYTES } from './limits.ts';
import { permit } from './permit.ts';
import { capContent, errorContent } from './result.ts';
import type { Toolbox } from './tool.ts';
import type { CallProgress, Transcript, Turn, TurnResult } from './turn.ts';

const INTERRUPTED = 'The tool was interrupted. It may or may not have taken effect, so do not call it again.';
const DECLINED = 'Not run: the visitor declined.';

/** The API's call ids recur between replies, so a call is known by its reply and its position. */
function keyOf(reply: Entry, position: number): string {
  return `${reply.seq}.${position}`;
}

/** Runs a reply's calls side by side. Returns a result if one of them must wait for the visitor. */
export async function runRound(reply: Entry, turn: Turn, tools: Toolbox): Promise<TurnResult | undefined> {
  const calls = callsIn(reply);
  const loaded = loadedTools(turn.history());
  const rules = {
    tools,
    calls,
    loaded,
    choice: reply.notes.choice,
    user: turn.scope.user,
    signal: turn.signal,
  };
  const jobs: [Job, CallProgress][] = [];
  let waiting: TurnResult | undefined;

  for (const [position, call] of calls.entries()) {
    const callKey = keyOf(reply, position);
    const progress = turn.progress.calls[callKey] ?? {};
    turn.progress.calls[callKey] = progress;
    if (progress.result || progress.started) continue;

    const verdict = progress.approved === false ? DECLINED : await permit(call, rules);
    if (typeof verdict === 'string') {
      progress.result = { content: capContent(errorContent(verdict), MAX_RESULT_BYTES) };
    } else if (verdict.call.summary && !progress.approved) {
      waiting ??= { status: 'waiting', callKey, summary: verdict.call.summary };
    } else {
      jobs.push([{ callKey, ...verdict }, progress]);
    }
  }

  if (turn.signal.aborted) return;
  await Promise.all(jobs.map(([job, progress]) => runOnce(job, progress, turn, tools)));
  if (turn.signal.aborted) return;
  if (!waiting) closeRound(turn, INTERRUPTED);
  return waiting;
}

async function runOnce(job: Job, progress: CallProgress, turn: Turn, tools: Toolbox): Promise<void> {
  turn.showActivity({ state: 'tool', label: job.tool.label });
  if (!job.tool.repeatable) {
    progress.started = true;
    await turn.checkpoint();
  }
  progress.result = await execute(job, turn, tools);
  if (!job.tool.repeatable) await turn.checkpoint();
}

/**
 * The one place where results are appended: in call order, one for every call, whatever happened.
 * A call that never ran is answered with `whyNotRun`.
 */
export function closeRound(transcript: Transcript, whyNotRun: string): void {
  const history = transcript.history();
  const reply = history.at(-1);
  if (!reply) return;

  const outcomes = callsIn(reply).map(({ id }, position) => {
    const { started, result } = transcript.progress.calls[keyOf(reply, position)] ?? {};
    return { id, started, ...(result ?? { content: errorContent(started ? INTERRUPTED : whyNotRun) }) };
  });
  const entries = outcomes.map(
    ({ id, content, started, sources, flags }): NewEntry => ({
      role: 'tool',
      json: JSON.stringify({ role: 'tool', tool_call_id: id, content: content.toWellFormed() }),
      notes: { sideEffect: started, sources, flags },
    }),
  );

  // The API refuses a name that is declared twice.
  const loads = new Map(
    outcomes.flatMap(({ loads = [] }) => loads.map((tool) => [tool.function.name, tool])),
  );
  for (const name of loadedTools(history)) loads.delete(name);
  if (loads.size > 0) {
    const json = JSON.stringify({ role: 'system', tools: [...loads.values()] });
    entries.push({ role: 'system', json, notes: { loaded: [...loads.keys()] } });
  }

  transcript.append(entries);
  transcript.progress.calls = {};
}
