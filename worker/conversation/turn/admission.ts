// What can be known before the model is asked, so that a refusal leaves nothing behind.
import type { History } from '../../agent/history.ts';
import { promptSize } from '../../agent/prompt.ts';
import { worstCaseCost } from '../../ledger/cost.ts';
import { ledger } from '../../objects.ts';
import { type Refusal, refuse } from '../../refusal.ts';
import { refusalFor, type Setup } from '../../setup.ts';
import type { Caller } from './record.ts';

const FULL = refuse(
  'conversation_full',
  'This conversation has reached MAX_CONVERSATION_TOKENS. Start a new one.',
);

/** Counts a message against the visitor's limits. */
export async function admitModelRequest(
  setup: Setup,
  { visitor }: Caller,
  history: History,
  unsent?: string[],
): Promise<Refusal | undefined> {
  const { agent, settings } = setup;
  const size = promptSize(agent, history, unsent);
  const isFull = size.likely > agent.maxConversationTokens;
  return refusalFor(setup) ?? (isFull ? FULL : ledger().admit(visitor, worstCaseCost(settings, size.atMost)));
}

/** For a turn that goes on. It counts nothing. */
export async function checkModel(
  setup: Setup,
  { visitor }: Caller,
  history: History,
): Promise<Refusal | undefined> {
  const cost = worstCaseCost(setup.settings, promptSize(setup.agent, history).atMost);
  return refusalFor(setup) ?? ledger().check(visitor, cost);
}
