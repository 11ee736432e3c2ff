// Which messages to set aside, so that no ending leaves a history that the API refuses for good.
import { callsIn, type Entry, type History, isMalformed, repliesIn, roundOf } from './history.ts';
import type { Turn } from './turn.ts';

const hasSideEffect = (entry: Entry) => entry.notes.sideEffect === true;

/**
 * After a 400: the rounds with malformed calls. Failing that, if the API blamed a message, the rounds
 * that it has never accepted. A round with side effects always stays.
 */
export function refusedEntries(turn: Turn, blamesMessage: boolean): Entry[] {
  const history = turn.history();
  const replies = history.filter(({ role }) => role === 'assistant');
  const malformed = replies.filter((reply) => callsIn(reply).some(isMalformed));
  const untried = replies.filter(({ seq }) => seq >= (turn.lastWholeReply()?.seq ?? 0));
  return (malformed.length === 0 && blamesMessage ? untried : malformed)
    .map((reply) => roundOf(history, reply))
    .filter((round) => !round.some(hasSideEffect))
    .flat();
}

/** The filter objected to what the model wrote: this turn goes, except for what the model has done in it. */
export function flaggedOutput(turn: Turn): Entry[] {
  const own = turn.history().filter((entry) => entry.turn === turn.number);
  return own.some(hasSideEffect) ? replacedEntries(own, turn.number) : own;
}

/**
 * The filter objected to the request: this turn goes, with the stopped or failed turns just before it that
 * had no side effects. If it objects twice running, so does everything else that it has never accepted.
 */
export function flaggedInput(turn: Turn): Entry[] {
  const history = turn.history();
  const last = turn.lastWholeReply() ?? { seq: 0, turn: 0 };
  const spared = new Set(history.filter(hasSideEffect).map((entry) => entry.turn));
  const isSuspect = (entry: Entry) =>
    turn.followsFlaggedTurn ? entry.seq >= last.seq : entry.turn > last.turn && !spared.has(entry.turn);
  return history.filter((entry) => entry.turn === turn.number || isSuspect(entry));
}

/** For Retry: the turn's rounds after the last one with side effects, so the model never forgets a refund. */
export function replacedEntries(history: History, turn: number): Entry[] {
  const rounds = repliesIn(history, turn).map((reply) => roundOf(history, reply));
  return rounds.slice(rounds.findLastIndex((round) => round.some(hasSideEffect)) + 1).flat();
}
