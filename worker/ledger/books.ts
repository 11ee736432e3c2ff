import { MAX_TURN_MS } from '../agent/limits.ts';
import type { Bill } from '../agent/turn.ts';
import { migrate } from '../storage/migrate.ts';
import { DAY_MS, dayOf, MINUTE_MS } from '../time.ts';

// WITHOUT ROWID makes each insert one billed row instead of two.
const MIGRATIONS = [
  `CREATE TABLE days (day TEXT PRIMARY KEY, spent INTEGER NOT NULL, requests INTEGER NOT NULL,
     errors INTEGER NOT NULL, promptTokens INTEGER NOT NULL, cachedTokens INTEGER NOT NULL) WITHOUT ROWID;
   CREATE TABLE visitors (day TEXT, visitor TEXT, messages INTEGER NOT NULL, spent INTEGER NOT NULL,
     PRIMARY KEY (day, visitor)) WITHOUT ROWID;
   CREATE TABLE reservations (conversation TEXT PRIMARY KEY, id TEXT NOT NULL, visitor TEXT NOT NULL,
     cost INTEGER NOT NULL, day TEXT NOT NULL, expiresAt INTEGER NOT NULL) WITHOUT ROWID;
   CREATE TABLE counters (key TEXT PRIMARY KEY, count INTEGER NOT NULL, endsAt INTEGER NOT NULL) WITHOUT ROWID;`,
  `ALTER TABLE days ADD COLUMN estimated INTEGER NOT NULL DEFAULT 0;
   ALTER TABLE reservations ADD COLUMN costIfLost INTEGER;`,
];

/** Longer than any stream, which ends with its turn. */
const RESERVATION_MS = MAX_TURN_MS + MINUTE_MS;
const KEPT_DAYS = 400;

/** A request for money and a slot. A conversation holds one at a time. */
export type Claim = {
  conversation: string;
  id: string;
  visitor: string;
  cost: number;
  /** What is booked if the claim is never settled. Without it, the whole `cost` is. */
  costIfLost?: number;
};
export type HeldClaim = Claim & { day: string; expiresAt: number };

export type DayTotals = {
  day: string;
  spent: number;
  /** The part of `spent` for which the provider reported no usage. */
  estimated: number;
  requests: number;
  errors: number;
  promptTokens: number;
  cachedTokens: number;
};

/** All of the Ledger's SQL. */
export class Books {
  readonly #storage: DurableObjectStorage;
  readonly #sql: SqlStorage;

  constructor(storage: DurableObjectStorage) {
    migrate(storage, MIGRATIONS);
    this.#storage = storage;
    this.#sql = storage.sql;
  }

  days(since: string): DayTotals[] {
    return this.#sql.exec<DayTotals>('SELECT * FROM days WHERE day >= ? ORDER BY day', since).toArray();
  }

  spentToday(): number {
    return this.days(today())[0]?.spent ?? 0;
  }

  visitorToday(visitor: string): { messages: number; spent: number } {
    const query = 'SELECT messages, spent FROM visitors WHERE day = ? AND visitor = ?';
    const [row] = this.#sql.exec<{ messages: number; spent: number }>(query, today(), visitor);
    return row ?? { messages: 0, spent: 0 };
  }

  countMessage(visitor: string): void {
    this.#addToVisitor(today(), visitor, 1, 0);
  }

  /** Counts uses. Past the limit it counts nothing, and returns when the period ends. */
  take(key: string, limit: number, periodMs: number, uses: number): number | undefined {
    this.#sweep();
    const now = Date.now();
    const query = 'SELECT count, endsAt FROM counters WHERE key = ? AND endsAt > ?';
    const [{ count, endsAt } = { count: 0, endsAt: now + periodMs }] = this.#sql.exec<{
      count: number;
      endsAt: number;
    }>(query, key, now);
    if (count >= limit) return endsAt;
    if (uses > 0)
      this.#sql.exec('INSERT OR REPLACE INTO counters VALUES (?, ?, ?)', key, count + uses, endsAt);
  }

  queuePausedUntil(): number {
    return this.#storage.kv.get<number>('queue-paused-until') ?? 0;
  }

  /** An earlier pause may outlast this one. */
  pauseQueueUntil(time: number): void {
    this.#storage.kv.put('queue-paused-until', Math.max(time, this.queuePausedUntil()));
  }

  reservations(): HeldClaim[] {
    return this.#sql.exec<HeldClaim>('SELECT * FROM reservations').toArray();
  }

  reservationOf(conversation: string): HeldClaim | undefined {
    const [held] = this.#sql.exec<HeldClaim>(
      'SELECT * FROM reservations WHERE conversation = ?',
      conversation,
    );
    return held;
  }

  hold({ conversation, id, visitor, cost, costIfLost }: Claim): HeldClaim {
    const expiresAt = Date.now() + RESERVATION_MS;
    const held = { conversation, id, visitor, cost, day: today(), expiresAt, costIfLost };
    this.#sql.exec('INSERT INTO reservations VALUES (?, ?, ?, ?, ?, ?, ?)', ...Object.values(held));
    return held;
  }

  raiseCostIfLost({ conversation, id, costIfLost }: Claim): void {
    const query = 'UPDATE reservations SET costIfLost = max(costIfLost, ?) WHERE conversation = ? AND id = ?';
    this.#sql.exec(query, costIfLost, conversation, id);
  }

  /** Frees a reservation, and books its cost on the day that it was made. */
  charge(
    { conversation, visitor, day }: HeldClaim,
    cost: number,
    { usage, failure }: Partial<Bill> = {},
  ): void {
    this.#sql.exec('DELETE FROM reservations WHERE conversation = ?', conversation);
    this.#sql.exec(
      `INSERT INTO days VALUES (?1, ?2, 1, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE SET spent = spent + ?2,
       requests = requests + 1, errors = errors + ?3, estimated = estimated + ?6,
       promptTokens = promptTokens + ?4, cachedTokens = cachedTokens + ?5`,
      day,
      cost,
      failure && failure !== 'aborted' ? 1 : 0,
      usage?.prompt ?? 0,
      usage?.cached ?? 0,
      usage ? 0 : cost,
    );
    if (cost > 0) this.#addToVisitor(day, visitor, 0, cost);
  }

  chargeAsLost(held: HeldClaim): void {
    this.charge(held, held.costIfLost ?? held.cost);
  }

  #addToVisitor(day: string, visitor: string, messages: number, spent: number): void {
    this.#sql.exec(
      `INSERT INTO visitors VALUES (?1, ?2, ?3, ?4)
       ON CONFLICT DO UPDATE SET messages = messages + ?3, spent = spent + ?4`,
      day,
      visitor,
      messages,
      spent,
    );
  }

  /** Once a day, forgets the visitors of earlier days. */
  #sweep(): void {
    if (this.#storage.kv.get('swept') === today()) return;
    this.#storage.kv.put('swept', today());
    this.#sql.exec('DELETE FROM visitors WHERE day < ?', today());
    this.#sql.exec('DELETE FROM counters WHERE endsAt <= ?', Date.now());
    this.#sql.exec('DELETE FROM days WHERE day < ?', dayOf(Date.now() - KEPT_DAYS * DAY_MS));
  }
}

function today(): string {
  return dayOf(Date.now());
}
