import type { MessageRequest } from '../../../shared/protocol.ts';
import type { History } from '../../agent/history.ts';
import { searchFirst } from '../../knowledge/search-first.ts';
import type { Setup } from '../../setup.ts';
import type { QuestionContext } from './question.ts';
import type { Caller } from './record.ts';

/** What the model is told beside the visitor's words. */
export async function contextFor(
  setup: Setup,
  { user }: Caller,
  { text, page }: MessageRequest,
  history: History,
): Promise<QuestionContext> {
  const passages = setup.searchesFirst ? await searchFirst(text, page?.url, history) : [];
  return { signedIn: user && true, sitePassages: passages.length > 0 ? passages : undefined };
}
