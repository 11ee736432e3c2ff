// Where each person's conversation is kept. These shapes are in visitors' browsers: a change needs a migration.
import type { Options } from '../options.ts';
import type { Person } from './identity-machine.ts';
import { createSlot } from './storage.ts';
import type { Tab } from './tab.ts';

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

export type Tokens = ReturnType<typeof createTokens>;

/** A user with no conversation of their own goes on with the anonymous one, which is theirs once they write in it. */
export function createTokens(tab: Tab, options: Options, person: Person) {
  const slot = (suffix: string) => createSlot<Saved>(tab, keyOf(options) + suffix, options.storage);
  const anonymous = slot('');
  const unclaimed = slot(':unclaimed');
  const own = person ? slot(`:user:${person}`) : anonymous;
  let mayClaim = true;

  function inUse() {
    if (anonymous.read()?.signedIn) {
      unclaimed.write(anonymous.read());
      anonymous.write(undefined);
    }
    if (!person || own.read()) return own;
    return mayClaim && unclaimed.read()?.token ? unclaimed : anonymous;
  }

  const read = () => (person === undefined ? undefined : inUse().read()?.token);

  return {
    read,
    save: (token: string) => own.write({ token }),
    continuesAnonymous: () => inUse() === anonymous,

    /** Whose draft release 0.1 left in this tab. */
    earlierPerson(): string {
      inUse();
      const saved = unclaimed.read();
      return saved ? (saved.claimedBy ?? UNCLAIMED) : '';
    },

    /** Before a request that writes: if its response were lost, the Worker would know the user and we would not. */
    takeAnonymous(token: string): void {
      if (!person || anonymous.read()?.token !== token) return;
      own.write({ token });
      anonymous.write(undefined);
    },

    /** After the Worker has let this user in. Returns whether that settled whose the unclaimed conversation is. */
    claim(token: string): boolean {
      if (!person || unclaimed.read()?.token !== token) return false;
      own.write({ token });
      unclaimed.write({ claimedBy: person });
      return true;
    },

    /** The Worker refused the token. */
    drop(): void {
      if (inUse() === unclaimed) mayClaim = false;
      else inUse().write(undefined);
    },

    startOver(): void {
      if (person === undefined) return;
      if (inUse() !== unclaimed) inUse().write(undefined);
      if (read()) own.write({});
    },
  };
}
