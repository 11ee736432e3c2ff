import type { StoredEntry } from '../conversation/store.ts';
import { allFeedback } from '../conversation/turn/record.ts';
import { streamLines } from '../lines.ts';
import { conversation } from '../objects.ts';

/** The Free plan lets one request make 1,000 calls to other objects. */
export const MAX_EXPORTED = 900;

/** JSON Lines, a conversation to a line. Messages are spliced in as they are stored, so they stay verbatim. */
export function exportOf(ids: string[]): ReadableStream<Uint8Array> {
  async function* lines() {
    for (const id of ids) {
      const { turns, entries } = await conversation(id).inspect();
      if (turns.length === 0) continue;
      const { sent = [], aside = [] } = Object.groupBy(entries, (entry) => (entry.aside ? 'aside' : 'sent'));
      const list = (chosen: StoredEntry[]) => `[${chosen.map(({ json }) => json)}]`;
      const about = JSON.stringify({
        id,
        turns: turns.map((turn) => {
          const { askedAt, status, error, ownerId } = turn;
          return {
            askedAt: new Date(askedAt),
            status,
            error: error?.code,
            feedback: allFeedback(turn),
            userId: ownerId,
          };
        }),
      });
      yield `${about.slice(0, -1)},"messages":${list(sent)},"setAside":${list(aside)}}`;
    }
  }
  return streamLines(lines());
}
