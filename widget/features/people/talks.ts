// Which conversations wait for a person. It is in visitors' browsers: a change needs a migration.
import type { Slot } from '../../state/storage.ts';

const KEPT_MS = 7 * 24 * 3600_000;

export interface Talk {
  /** The id of the latest message, or '' if only the form was sent. */
  latest: string;
  /** When this browser last saw the talk move. */
  at: number;
}

export type Talks = ReturnType<typeof openTalks>;

export function openTalks(slot: Slot<unknown>) {
  // The end of a token tells conversations apart, and opens none.
  const keyOf = (token: string) => token.slice(-8);
  const read = () => (slot.read() ?? {}) as Record<string, Talk | undefined>;

  function write(talks: Record<string, Talk | undefined>): void {
    const kept = Object.entries(talks).filter(([, talk]) => talk && Date.now() < talk.at + KEPT_MS);
    slot.write(kept.length > 0 ? Object.fromEntries(kept) : undefined);
  }

  write(read());
  return {
    get: (token: string | undefined) => (token ? read()[keyOf(token)] : undefined),
    set: (token: string, talk?: Talk) => write({ ...read(), [keyOf(token)]: talk }),
  };
}
