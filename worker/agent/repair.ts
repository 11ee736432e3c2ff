// Which messages to set aside, so that no ending leaves a history that the API refuses for good.
import { callsIn, type Entry, type History, isMalformed, repliesIn, roundOf } from './history.ts';

const hasSideEffect = (entry: Entry) => entry.notes.sideEffect === true;

/**
 * After a 400: the rounds with malformed calls. Failing that, if the API blamed a message, the newest
 * round, which is the only one that it has never accepted. A round with side effects always stays.
 */
export function refusedEntries(history: History, blamesMessage: boolean): Entry[] {
  const replies = history.filter(({ role }) => role === 'assistant');
  const malformed = replies.filter((reply) => callsIn(reply).some(isMalformed));
  const suspects = malformed.length === 0 && blamesMessage ? replies.slice(-1) : malformed;
  return suspects
    .map((reply) => roundOf(history, reply))
    .filter((round) => !round.some(hasSideEffect))
    .flat();
}

/**
 * After the content filter: this turn, and the stopped or failed turns just before it, whose text the
 * filter may be seeing for the first time. Those with side effects go only if the filter objects twice.
 */
export function flaggedEntries(history: History, turn: number, followsFlaggedTurn: boolean): Entry[] {
  const answered = history.findLast(({ notes }) => notes.ending === 'stop' || notes.ending === 'length');
  const lastAccepted = repliesIn(history, turn).length > 0 ? turn : (answered?.turn ?? 0);
  const spared = new Set(followsFlaggedTurn ? [] : history.filter(hasSideEffect).map((entry) => entry.turn));
  return history.filter(
    (entry) => entry.turn === turn || (entry.turn > lastAccepted && !spared.has(entry.turn)),
  );
}

/** For Retry: the turn's rounds after the last one with side effects, so the model never forgets a refund. */
export function replacedEntries(history: History, turn: number): Entry[] {
  const rounds = repliesIn(history, turn).map((reply) => roundOf(history, reply));
  return rounds.slice(rounds.findLastIndex((round) => round.some(hasSideEffect)) + 1).flat();
}
