import type { Plan } from './deltas.ts';

const BYTES_PER_TOKEN = 4;
const CACHED_PROMPTS = 200;

export function tokensIn(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}

/** Counts tokens by length, and imitates the prefix cache: tools, then effort, then each message. */
export class Meter {
  #prompts: string[][] = [];

  measure(body: { tools?: unknown; reasoning_effort?: unknown; messages: unknown[] }, { message }: Plan) {
    const parts = [[body.tools, body.reasoning_effort], ...body.messages].map((part) => JSON.stringify(part));
    const shared = Math.max(0, ...this.#prompts.map((earlier) => sharedLength(earlier, parts)));
    const kept = this.#prompts.filter((earlier) => sharedLength(earlier, parts) < earlier.length);
    this.#prompts = [...kept.slice(-CACHED_PROMPTS), parts];

    const prompt = tokensIn(parts.join(''));
    const cached = tokensIn(parts.slice(0, shared).join(''));
    const reasoning = tokensIn(message.reasoning_content);
    const completion = reasoning + tokensIn(message.content + JSON.stringify(message.tool_calls ?? ''));
    return {
      prompt_tokens: prompt,
      completion_tokens: completion,
      total_tokens: prompt + completion,
      cached_tokens: cached,
      completion_tokens_details: { reasoning_tokens: reasoning },
      prompt_tokens_details: { cached_tokens: cached },
    };
  }
}

function sharedLength(a: string[], b: string[]): number {
  const firstDifference = a.findIndex((part, position) => part !== b[position]);
  return firstDifference < 0 ? a.length : firstDifference;
}
