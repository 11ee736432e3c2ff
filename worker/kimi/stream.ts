import { createParser } from 'eventsource-parser';
import { Assembler } from './assembler.ts';
import { chunkSchema } from './chunk.ts';
import { classifyFailure, type Failure } from './failure.ts';
import type { AssistantMessage, Usage } from './messages.ts';

/** At three bytes a character, a reply of this length still fits a 2 MB row. */
export const MAX_REPLY_CHARACTERS = 500_000;

export type FinishReason = 'stop' | 'tool_calls' | 'length';

export interface Reply {
  /** As much as arrived, whatever the ending. */
  message: AssistantMessage;
  ending: FinishReason | Failure;
  usage?: Usage;
}

export interface ReplyListener {
  /** Visible text. There is deliberately no way to listen to reasoning. */
  onText?(delta: string): void;
  onProgress?(): void;
}

/** Reads a streamed reply to its end. It never throws: a fault is an ending. */
export async function readReply(
  body: ReadableStream<Uint8Array>,
  listener: ReplyListener = {},
): Promise<Reply> {
  const assembler = new Assembler();
  let finishReason: string | undefined;
  let usage: Usage | undefined;
  let characters = 0;

  function readPayload(data: string): Reply['ending'] | undefined {
    if (data === '[DONE]') return endingFor(finishReason);
    const chunk = chunkSchema.parse(JSON.parse(data));
    if (chunk.error) return classifyFailure(200, chunk);
    const choice = chunk.choices?.[0];
    usage = chunk.usage ?? choice?.usage ?? usage;
    finishReason = choice?.finish_reason ?? finishReason;
    if (!choice?.delta) return;
    characters += storedLength(choice.delta);
    if (characters > MAX_REPLY_CHARACTERS) return 'length';
    assembler.add(choice.delta);
    const { content } = choice.delta;
    if (typeof content === 'string' && content) listener.onText?.(content);
  }

  let ending: Reply['ending'] | undefined;
  const decoder = new TextDecoder();
  const parser = createParser({
    maxBufferSize: 2 * MAX_REPLY_CHARACTERS,
    onEvent({ data }) {
      listener.onProgress?.();
      ending ??= readPayload(data);
    },
  });
  try {
    for await (const bytes of body) {
      parser.feed(decoder.decode(bytes, { stream: true }));
      if (ending) break;
    }
  } catch {
    // A broken connection and an unreadable frame both leave the reply incomplete.
  }
  return { message: assembler.message, ending: ending ?? 'cut', usage };
}

function endingFor(reason: string | undefined): Reply['ending'] {
  if (reason === 'stop' || reason === 'tool_calls' || reason === 'length') return reason;
  return reason === 'content_filter' ? 'filtered' : 'cut';
}

/** What a delta adds to the stored JSON, escapes included. */
function storedLength(value: unknown): number {
  if (typeof value === 'string') return JSON.stringify(value).length - '""'.length;
  if (typeof value !== 'object' || value === null) return 0;
  return Object.values(value).reduce((sum: number, field) => sum + storedLength(field), 0);
}

export function failureOf({ ending }: Pick<Reply, 'ending'>): Failure | undefined {
  return ending === 'stop' || ending === 'tool_calls' || ending === 'length' ? undefined : ending;
}
