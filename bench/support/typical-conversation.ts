import type { RunningWorker } from './rig.ts';
import { searchCall } from './searchable-site.ts';
import { plainDeltas, words } from './texts.ts';
import { askOrThrow, startConversation } from './visitor.ts';

// An assumption, not an observation: three questions, each answered after one search.
const QUESTIONS = 3;
const TOKENS = { reasoning: 100, answer: 200 };

export interface ModelRequest {
  prompt: number;
  cached: number;
  completion: number;
}

/** Holds it, and returns the tokens of each request, as the stand-in counted them. */
export async function holdTypicalConversation({ url, kimi }: RunningWorker) {
  const earlier = (await kimi.requests()).length;
  const conversation = await startConversation(url);
  for (let question = 0; question < QUESTIONS; question++) {
    const reasoning = plainDeltas(TOKENS.reasoning, question);
    await kimi.script(searchCall(reasoning), { reasoning, text: plainDeltas(TOKENS.answer, question) });
    await askOrThrow(conversation, `${words(12, question)}?`);
  }
  const requests = (await kimi.requests()).slice(earlier).map(
    ({ usage }): ModelRequest => ({
      prompt: Number(usage?.prompt_tokens),
      cached: Number(usage?.cached_tokens),
      completion: Number(usage?.completion_tokens),
    }),
  );
  return { requests, erase: conversation.erase };
}
