import { migrate } from '../../storage/migrate.ts';
import type { ListedPage, Match, Page, Passage } from '../page.ts';
import { matchExpression } from './query.ts';
import { asTokens, termsOf } from './terms.ts';

/** A passage's id is its page's id times this, plus its position, so it needs no index by page. */
const IDS_PER_PAGE = 1024;
const CANDIDATES = 60;
const MAX_MATCHES = 6;
const MAX_MATCHES_PER_PAGE = 2;

// `termsOf` has already split and folded the words. FTS5 adds English stems, and keeps no copy of the text.
const SCHEMA = [
  `CREATE TABLE pages (id INTEGER PRIMARY KEY, url TEXT NOT NULL UNIQUE, title TEXT NOT NULL, hash TEXT NOT NULL);
   CREATE TABLE passages (id INTEGER PRIMARY KEY, anchor TEXT NOT NULL, heading TEXT NOT NULL, text TEXT NOT NULL);
   CREATE VIRTUAL TABLE terms USING fts5(
     title, heading, text, content = '', contentless_delete = 1, tokenize = 'porter ascii'
   );`,
  `ALTER TABLE pages ADD COLUMN source TEXT NOT NULL DEFAULT '';
   CREATE TABLE aliases (url TEXT PRIMARY KEY, source TEXT NOT NULL, target TEXT NOT NULL) WITHOUT ROWID;`,
];

/** The indexed pages, and their full-text search. */
export class PageStore {
  readonly #storage: DurableObjectStorage;
  readonly #sql: SqlStorage;
  /** Through this instance. */
  rowsWritten = 0;

  constructor(storage: DurableObjectStorage) {
    migrate(storage, SCHEMA);
    this.#storage = storage;
    this.#sql = storage.sql;
  }

  count(): number {
    return this.#sql.exec<{ pages: number }>('SELECT count(*) AS pages FROM pages').one().pages;
  }

  /** In the order of their ids. */
  list(source?: string): ListedPage[] {
    const query = 'SELECT id, url, title, source FROM pages WHERE source = coalesce(?, source)';
    return this.#sql
      .exec<Pick<ListedPage, 'id' | 'url' | 'title' | 'source'>>(query, source ?? null)
      .toArray();
  }

  /** Gives the pages that release 0.1 stored to the source that they came from. */
  adopt(source: string): void {
    this.#write(() => this.#sql.exec("UPDATE pages SET source = ? WHERE source = ''", source));
  }

  /** Replaces a source's aliases: the addresses whose text is that of a stored page. Unchanged ones write nothing. */
  setAliases(source: string, targets: Map<string, string>): void {
    this.#write(() => {
      this.#sql.exec('DELETE FROM aliases WHERE source = ?', source);
      for (const [url, target] of targets)
        this.#sql.exec('INSERT OR REPLACE INTO aliases VALUES (?, ?, ?)', url, source, target);
    });
  }

  /** The page at exactly this address, or at the one that it is an alias of. */
  read(url: string): (ListedPage & Page) | undefined {
    const [page] = this.#sql.exec<Pick<ListedPage, 'id' | 'url' | 'title' | 'source'>>(
      'SELECT id, url, title, source FROM pages WHERE url = coalesce((SELECT target FROM aliases WHERE url = ?1), ?1)',
      url,
    );
    if (!page) return;
    const query = 'SELECT anchor, heading, text FROM passages WHERE id BETWEEN ? AND ? ORDER BY id';
    const range = [page.id * IDS_PER_PAGE, (page.id + 1) * IDS_PER_PAGE - 1];
    return { ...page, passages: this.#sql.exec<Pick<Passage, keyof Passage>>(query, ...range).toArray() };
  }

  find(url: string): { id: number; hash: string } | undefined {
    const query = 'SELECT id, hash FROM pages WHERE url = ?';
    return this.#sql.exec<{ id: number; hash: string }>(query, url).toArray()[0];
  }

  /** Returns the page's id. A page that has not changed writes nothing. */
  put({ url, title, passages }: Page, hash: string, source = ''): number {
    const known = this.find(url);
    if (known?.hash === hash) return known.id;
    return this.#write(() => {
      if (known) this.#delete(known.id);
      const insert = 'INSERT INTO pages (url, title, hash, source) VALUES (?, ?, ?, ?) RETURNING id';
      const { id } = this.#sql.exec<{ id: number }>(insert, url, title, hash, source).one();
      for (const [position, { anchor, heading, text }] of passages.entries()) {
        const passageId = id * IDS_PER_PAGE + position;
        const terms = [title, heading, text].map((column) => asTokens(termsOf(column)));
        this.#sql.exec('INSERT INTO passages VALUES (?, ?, ?, ?)', passageId, anchor, heading, text);
        this.#sql.exec(
          'INSERT INTO terms (rowid, title, heading, text) VALUES (?, ?, ?, ?)',
          passageId,
          ...terms,
        );
      }
      return id;
    });
  }

  remove(id: number): void {
    this.#write(() => this.#delete(id));
  }

  /** `visitorsPage` decides between copies of a page. */
  search(query: string, _visitorsPage?: string): Match[] {
    const expression = matchExpression(query);
    if (!expression) return [];
    const rows = this.#sql.exec<Pick<Required<Match>, keyof Match> & { anchor: string }>(
      `WITH best AS (
         SELECT rowid AS id, -bm25(terms, 3, 4, 1) AS score FROM terms WHERE terms MATCH ?
         ORDER BY score DESC LIMIT ${CANDIDATES}
       ), placed AS (
         SELECT *, row_number() OVER (PARTITION BY id / ${IDS_PER_PAGE} ORDER BY score DESC) AS place FROM best
       )
       SELECT url, anchor, coalesce(nullif(title, ''), url) AS title, heading, text, score, source,
         placed.id % ${IDS_PER_PAGE} AS position, 2 AS passageCount
       FROM placed JOIN passages USING (id) JOIN pages ON pages.id = placed.id / ${IDS_PER_PAGE}
       WHERE place <= ${MAX_MATCHES_PER_PAGE} ORDER BY score DESC LIMIT ${MAX_MATCHES}`,
      expression,
    );
    return rows
      .toArray()
      .map(({ url, anchor, ...match }) => ({ url: anchor ? `${url}#${anchor}` : url, ...match }));
  }

  #delete(id: number): void {
    const range = [id * IDS_PER_PAGE, (id + 1) * IDS_PER_PAGE - 1];
    this.#sql.exec(
      'DELETE FROM terms WHERE rowid IN (SELECT id FROM passages WHERE id BETWEEN ? AND ?)',
      ...range,
    );
    this.#sql.exec('DELETE FROM passages WHERE id BETWEEN ? AND ?', ...range);
    this.#sql.exec('DELETE FROM pages WHERE id = ?', id);
  }

  /** FTS5 writes most of its index as the transaction ends, where no cursor's `rowsWritten` sees it. */
  #write<T>(change: () => T): T {
    const changes = () => this.#sql.exec<{ total: number }>('SELECT total_changes() AS total').one().total;
    const before = changes();
    const result = this.#storage.transactionSync(change);
    const urlIndexRows = 2;
    this.rowsWritten += changes() - before + urlIndexRows;
    return result;
  }
}
