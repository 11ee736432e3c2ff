import type { Source } from '../../shared/protocol.ts';
import { MAX_FETCHES_BEFORE_ANSWER } from './limits.ts';
import { capContent, errorContent, problemIn, resultContent, type ToolResult } from './result.ts';
import { limitTime } from './time-limit.ts';
import type { PreparedCall, Tool, Toolbox, ToolContext } from './tool.ts';
import type { Turn } from './turn.ts';

export interface Job {
  callKey: string;
  tool: Tool;
  call: PreparedCall;
}

/** Runs one call. It ends at the time-out or at Stop even if the tool ignores its signal. */
export async function execute({ callKey, tool, call }: Job, turn: Turn, tools: Toolbox): Promise<ToolResult> {
  const { signal, timedOut, race } = limitTime(tool, turn.signal);
  const extras: Required<Omit<ToolResult, 'content'>> = { sources: [], flags: [], loads: [] };
  const context: ToolContext = {
    ...turn.scope,
    idempotencyKey: `${turn.answerId}.${callKey}`,
    signal,
    async fetch(url, init) {
      if (turn.progress.fetches >= MAX_FETCHES_BEFORE_ANSWER) {
        throw new Error('This turn has made all the network requests that it may.');
      }
      turn.progress.fetches++;
      return fetch(url, { ...init, signal: init?.signal ? AbortSignal.any([signal, init.signal]) : signal });
    },
    cite: (sources) => extras.sources.push(...sources.map(asSource)),
    flag: (flag) => extras.flags.push(flag),
    load: (names) => extras.loads.push(...names.flatMap((name) => tools.get(name)?.definition ?? [])),
  };

  try {
    const value = await race(() => call.run(context));
    return { ...extras, content: capContent(resultContent(value), tool.maxResultBytes) };
  } catch (thrown) {
    const cause = timedOut() ? `timed out after ${tool.timeoutMs} ms` : 'was stopped';
    const doubt = tool.repeatable ? '' : ' It may or may not have taken effect.';
    const problem = signal.aborted ? `The tool ${cause}.${doubt}` : `The tool failed: ${problemIn(thrown)}`;
    return { content: capContent(errorContent(problem), tool.maxResultBytes) };
  }
}

/** A tool often passes on an API's JSON, whatever its types say. */
function asSource({ url, title, heading }: Source): Source {
  return { url: String(url), title: String(title ?? ''), heading: heading ? String(heading) : undefined };
}
