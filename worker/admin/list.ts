import type { Mark, Summary } from '../conversation/listing.ts';
import { migrate } from '../storage/migrate.ts';
import { dayOf } from '../time.ts';

// Listed by `place`, which never changes, so that a turn rewrites one row and no index.
const MIGRATIONS = [
  `CREATE TABLE conversations (place INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, title TEXT NOT NULL,
     marks TEXT NOT NULL, turns INTEGER NOT NULL, costMicroUsd INTEGER NOT NULL, startedAt INTEGER NOT NULL,
     expiresAt INTEGER NOT NULL, text TEXT NOT NULL);
   CREATE TABLE days (day TEXT PRIMARY KEY, started INTEGER NOT NULL) WITHOUT ROWID;`,
];

export interface ListQuery {
  search?: string;
  mark?: Mark;
  /** Only those older than this `place`. */
  before?: number;
}

export type Listed = Omit<Summary, 'text'> & { place: number };

/** All of the Directory's SQL. */
export class ConversationList {
  readonly #sql: SqlStorage;

  constructor(storage: DurableObjectStorage) {
    migrate(storage, MIGRATIONS);
    this.#sql = storage.sql;
  }

  put({ id, title, marks, turns, costMicroUsd, startedAt, expiresAt, text }: Summary): void {
    const changing = [marks.join(), turns, costMicroUsd, expiresAt, fold(text)];
    const { rowsWritten } = this.#sql.exec(
      'UPDATE conversations SET marks = ?, turns = ?, costMicroUsd = ?, expiresAt = ?, text = ? WHERE id = ?',
      ...changing,
      id,
    );
    if (rowsWritten > 0) return;
    this.#sql.exec(
      `INSERT INTO conversations (marks, turns, costMicroUsd, expiresAt, text, id, title, startedAt)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
      ...[...changing, id, title, startedAt],
    );
    this.#sql.exec(
      'INSERT INTO days VALUES (?, 1) ON CONFLICT DO UPDATE SET started = started + 1',
      dayOf(startedAt),
    );
  }

  remove(id: string): void {
    this.#sql.exec('DELETE FROM conversations WHERE id = ?', id);
  }

  /** Returns whether any conversation is left. */
  removeExpired(): boolean {
    this.#sql.exec('DELETE FROM conversations WHERE expiresAt <= ?', Date.now());
    return this.find({}, 1).length > 0;
  }

  /** Newest first. Every word of the search must occur. */
  find({ search = '', mark, before = Number.MAX_SAFE_INTEGER }: ListQuery, limit: number): Listed[] {
    const rows = this.#sql.exec<Omit<Listed, 'marks'> & { marks: string }>(
      `SELECT place, id, title, marks, turns, costMicroUsd, startedAt, expiresAt FROM conversations
       WHERE place < ? AND expiresAt > ? AND instr(marks, ?)
         AND NOT EXISTS (SELECT 1 FROM json_each(?) WHERE NOT instr(text, value))
       ORDER BY place DESC LIMIT ?`,
      ...[before, Date.now(), mark ?? '', JSON.stringify(fold(search).match(/[^\s"“”]+/g) ?? []), limit],
    );
    return Array.from(rows, (row) => ({ ...row, marks: row.marks.split(',').filter(Boolean) as Mark[] }));
  }

  /** Counts outlive the conversations. */
  startedByDay(since: string): Map<string, number> {
    return new Map(
      this.#sql.exec('SELECT day, started FROM days WHERE day >= ?', since).raw<[string, number]>(),
    );
  }
}

/** So that a search ignores case and accents. */
function fold(text: string): string {
  return text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f\0]/g, '')
    .toLowerCase()
    .toWellFormed();
}
