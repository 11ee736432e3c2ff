// A conversation's side of its dealings with the Directory.
import { logError } from '../log.ts';
import { directory } from '../objects.ts';
import type { Store } from './store.ts';
import { allFeedback } from './turn/record.ts';
import { visibleMessages } from './view.ts';

const MAX_TITLE_CHARACTERS = 140;
const MAX_SEARCHED_CHARACTERS = 50_000;

/** What the owner can filter by. */
export type Mark = 'thumbs_down' | 'failed' | 'handed_off' | 'nothing_found';

export interface Summary {
  id: string;
  title: string;
  /** What a search looks through. */
  text: string;
  marks: Mark[];
  turns: number;
  costMicroUsd: number;
  startedAt: number;
  expiresAt: number;
}

/** Tells the Directory of changes, in order. Nothing here throws: the owner's list is not worth a turn. */
export class Listing {
  #lastCall: Promise<unknown> = Promise.resolve();

  put(summary: Summary): Promise<boolean> {
    return this.#call(() => directory().put(summary));
  }

  remove(id: string): Promise<boolean> {
    return this.#call(() => directory().remove(id));
  }

  #call(call: () => Promise<void>): Promise<boolean> {
    const succeeded = this.#lastCall.then(call).then(
      () => true,
      (error) => {
        logError('directory_unreachable', error);
        return false;
      },
    );
    this.#lastCall = succeeded;
    return succeeded;
  }
}

export function summaryOf(id: string, store: Store): Summary {
  const { turns, entries } = store;
  const { user: questions = [], assistant: answers = [] } = Object.groupBy(
    visibleMessages(store),
    ({ role }) => role,
  );
  const marks = new Set<Mark>(entries.flatMap(({ notes }) => notes.flags ?? []));
  const feedback = turns.flatMap(allFeedback);
  if (feedback.some(({ rating }) => rating === 'down')) marks.add('thumbs_down');
  for (const { error, handedOff } of turns) {
    if (error) marks.add('failed');
    if (handedOff) marks.add('handed_off');
  }
  // The visitor's own words come first, so that they are never what is cut.
  const searched = [
    id,
    store.lastTurn?.ownerId,
    ...feedback.map(({ comment }) => comment),
    ...[...questions, ...answers].map(({ text }) => text),
  ];
  return {
    id,
    title: (questions[0]?.text ?? '').slice(0, MAX_TITLE_CHARACTERS).toWellFormed(),
    text: searched.join('\n').slice(0, MAX_SEARCHED_CHARACTERS),
    marks: [...marks],
    turns: turns.length,
    costMicroUsd: entries.reduce((sum, { notes }) => sum + (notes.costMicroUsd ?? 0), 0),
    startedAt: turns[0]?.askedAt ?? 0,
    expiresAt: store.lastTurn?.expiresAt ?? 0,
  };
}
