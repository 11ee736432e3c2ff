// Puts back what a release stored in an object. The fixtures are dated 2099, so that no alarm in them comes
// due unless a test runs it: move the clock to the fixture's `writtenAt` first.
import { evictDurableObject, runInDurableObject } from 'cloudflare:test';
import { expect } from 'vitest';

export async function restore(stub, snapshot) {
  const { keys, tables, alarm, fullTextWrites = [], shadowTables = [] } = decode(snapshot);
  await runInDurableObject(stub, async (_, { storage }) => {
    const { kv, sql } = storage;
    await storage.deleteAll();
    for (const [key, value] of Object.entries(keys)) kv.put(key, value);
    for (const table of tables) {
      sql.exec(table.sql);
      for (const row of table.rows)
        sql.exec(`INSERT INTO ${table.name} VALUES (${row.map(() => '?')})`, ...row);
    }

    // Only FTS5 may write its shadow tables. So the release's own statements are run again, transaction by
    // transaction, and must give the bytes that they gave then.
    for (const statements of fullTextWrites) {
      storage.transactionSync(() => {
        for (const statement of statements) sql.exec(...statement);
      });
      await storage.sync();
    }
    for (const { name, rows } of shadowTables) {
      const rebuilt = [...sql.exec(`SELECT * FROM ${name}`).raw()].map((row) =>
        row.map((cell) => (cell instanceof ArrayBuffer ? new Uint8Array(cell) : cell)),
      );
      expect(rebuilt, `SQLite no longer writes ${name} as it did for the release`).toEqual(rows);
    }

    if (alarm) await storage.setAlarm(alarm);
  });
  await evictDurableObject(stub);
}

/** What JSON cannot hold is written as `{ $set: [] }`, `{ $bytes: 'hex' }` or `{ $undefined: true }`. */
function decode(value) {
  if (value === null || typeof value !== 'object') return value;
  if (Array.isArray(value)) return value.map(decode);
  if ('$set' in value) return new Set(value.$set);
  if ('$bytes' in value) return Uint8Array.fromHex(value.$bytes);
  if ('$undefined' in value) return undefined;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, decode(inner)]));
}
