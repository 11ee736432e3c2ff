import type { HandoffRequest } from '../../shared/protocol.ts';
import type { Settings } from '../config/settings.ts';
import { ledger, outbox } from '../objects.ts';
import { handoffId } from '../outbox/handoff.ts';
import { transcriptOf } from '../outbox/notice.ts';
import type { Refusal } from '../refusal.ts';
import { HOUR_MS } from '../time.ts';
import { expiryFor, type Store } from './store.ts';
import type { Caller } from './turn/record.ts';
import { visibleMessages } from './view.ts';

const FORMS_PER_HOUR = 3;

/** A form whose response was lost may be corrected, and sent again under its id. That is a new message. */
async function idFor(store: Store, conversationId: string, request: HandoffRequest): Promise<string> {
  const { email, question } = request;
  const id = await handoffId(conversationId, request);
  const known = store.handoffs.find((handoff) => handoff.id === id);
  const corrected = known && (known.email !== email || known.question !== question);
  return corrected ? handoffId(conversationId, { email, question }) : id;
}

/** Counts a contact form against the visitor's limit. One that is sent again is free. */
export async function admitForm(
  store: Store,
  caller: Caller,
  request: HandoffRequest,
): Promise<Refusal | undefined> {
  const id = await idFor(store, caller.conversationId, request);
  if (store.handoffs.some((known) => known.id === id)) return;
  return ledger().take(`handoffs:${caller.visitor}`, FORMS_PER_HOUR, HOUR_MS);
}

/** Keeps the message with the conversation, so that a webhook that fails cannot lose it, and posts it. */
export async function handOff(
  store: Store,
  settings: Settings,
  { conversationId, user }: Caller,
  request: HandoffRequest,
): Promise<void> {
  const id = await idFor(store, conversationId, request);
  const known = store.handoffs.find((handoff) => handoff.id === id);
  if (known?.deliveredAt) return;
  const { email, question } = request;
  const fields = { id, email, question, userId: user?.id };
  if (!known) store.saveHandoff({ ...fields, sentAt: Date.now(), expiresAt: expiryFor(settings) });
  const transcript = transcriptOf(visibleMessages(store));
  await outbox(id).post({ type: 'handoff', ...fields, conversationId, transcript });
}
