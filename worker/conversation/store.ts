import type { AsideReason, Entry, History, NewEntry } from '../agent/history.ts';
import { migrate, schemaVersion } from '../storage/migrate.ts';
import type { TurnRecord } from './turn/record.ts';

// No indexes: each would be another billed row for every write, and a conversation is small.
export const MIGRATIONS = [
  `CREATE TABLE turns (number INTEGER PRIMARY KEY, record TEXT NOT NULL);
   CREATE TABLE entries (seq INTEGER PRIMARY KEY, turn INTEGER NOT NULL, role TEXT NOT NULL, aside TEXT,
     notes TEXT NOT NULL, shown TEXT NOT NULL, json TEXT NOT NULL);`,
];

type EntryRow = Omit<StoredEntry, 'notes'> & { notes: string };

export type StoredEntry = Pick<Entry, keyof Entry> & { aside: AsideReason | null; shown: string };

/**
 * All of a conversation's SQL. Rows are read once, when the object wakes, and kept in step with each
 * write. Nothing is stored until the first turn is.
 */
export class Store {
  readonly #storage: DurableObjectStorage;
  #turns: TurnRecord[] = [];
  #entries: StoredEntry[] = [];

  constructor(storage: DurableObjectStorage) {
    this.#storage = storage;
    if (schemaVersion(storage) === 0) return;
    migrate(storage, MIGRATIONS);
    const turns = storage.sql.exec<{ record: string }>('SELECT record FROM turns ORDER BY number');
    this.#turns = Array.from(turns, ({ record }) => JSON.parse(record));
    const entries = storage.sql.exec<EntryRow>('SELECT * FROM entries ORDER BY seq');
    this.#entries = Array.from(entries, (row) => ({ ...row, notes: JSON.parse(row.notes) }));
  }

  get turns(): readonly TurnRecord[] {
    return this.#turns;
  }

  get lastTurn(): TurnRecord | undefined {
    return this.#turns.at(-1);
  }

  /** Everything that was ever said, set aside or not. */
  get entries(): readonly StoredEntry[] {
    return this.#entries;
  }

  history(): History {
    return this.#entries.filter(({ aside }) => !aside);
  }

  /** Turns are numbered from one, without gaps. */
  saveTurn(turn: TurnRecord): void {
    if (this.#turns.length === 0) migrate(this.#storage, MIGRATIONS);
    this.#storage.sql.exec('INSERT OR REPLACE INTO turns VALUES (?, ?)', turn.number, JSON.stringify(turn));
    this.#turns[turn.number - 1] = turn;
  }

  append(turn: number, entries: NewEntry[]): void {
    const first = this.#entries.length + 1;
    const stored = entries.map(({ aside = null, shown = '', ...entry }, offset) => {
      return { ...entry, seq: first + offset, turn, aside, shown };
    });
    this.#storage.transactionSync(() => {
      for (const { seq, role, aside, notes, shown, json } of stored) {
        const values = [seq, turn, role, aside, JSON.stringify(notes), shown, json];
        this.#storage.sql.exec('INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?)', ...values);
      }
    });
    this.#entries.push(...stored);
  }

  /** Stops resending these. The model's text in the last turn is withdrawn too; older text stays on show. */
  setAside(entries: readonly Entry[], reason: AsideReason): void {
    const chosen = new Set(entries.map(({ seq }) => seq));
    for (const entry of this.#entries.filter(({ seq }) => chosen.has(seq))) {
      entry.aside ??= reason;
      if (entry.role === 'assistant' && entry.turn === this.#turns.length) entry.shown = '';
      const query = 'UPDATE entries SET aside = ?, shown = ? WHERE seq = ?';
      this.#storage.sql.exec(query, entry.aside, entry.shown, entry.seq);
    }
  }

  /** Frees the whole object, its alarm included. */
  async erase(): Promise<void> {
    await this.#storage.deleteAll();
    this.#turns = [];
    this.#entries = [];
  }
}
