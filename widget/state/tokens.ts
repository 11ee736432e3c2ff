// Where each person's conversation is kept. These shapes are in visitors' browsers: a change needs a migration.
import type { Options } from '../options.ts';
import { createSlot } from './storage.ts';
import type { Tab } from './tab.ts';

/** A user's id, '' for an anonymous visitor, and undefined while that is not known. */
export type Person = string | undefined;

interface Saved {
  /** Absent for a user who has started over, and so wants no other conversation in its place. */
  token?: string;
  /** Release 0.1 kept one conversation, and noted only that it was some user's. */
  signedIn?: boolean;
  /** Whose that one turned out to be. */
  claimedBy?: string;
}

/** In place of a user's id, for what release 0.1 stored. */
export const UNCLAIMED = ' ';

export function keyOf({ endpoint = '' }: Options): string {
  return `kimi-chat:${endpoint.replace(/\/+$/, '')}`;
}

/** One person's way to their conversation. */
export interface Tokens {
  read(): string | undefined;
  save(token: string): void;
  /** The Worker refused the token. */
  drop(): void;
  startOver(): void;
  beforeWriting?(token: string): void;
  onAccepted?(token: string): void;
}

export type TokenSlots = ReturnType<typeof openTokenSlots>;

export function openTokenSlots(tab: Tab, options: Options) {
  const slot = (suffix: string) => createSlot<Saved>(tab, keyOf(options) + suffix, options.storage);
  const anonymous = slot('');
  const unclaimed = slot(':unclaimed');
  if (anonymous.read()?.signedIn) {
    unclaimed.write(anonymous.read());
    anonymous.write(undefined);
  }
  return { anonymous, unclaimed, ofUser: (user: string) => slot(`:user:${user}`) };
}

/** Whose draft release 0.1 left in this tab. */
export function earlierPerson({ unclaimed }: TokenSlots): string {
  const saved = unclaimed.read();
  return saved ? (saved.claimedBy ?? UNCLAIMED) : '';
}

export function anonymousTokens({ anonymous }: TokenSlots): Tokens {
  const drop = () => anonymous.write(undefined);
  return {
    read: () => anonymous.read()?.token,
    save: (token) => anonymous.write({ token }),
    drop,
    startOver: drop,
  };
}
