import type { Token } from 'marked';
import { lex } from './lexer.ts';
import { mend } from './mend.ts';
import { type Context, type Tree, toBlocks } from './tree.ts';

export interface Blocks {
  /** Blocks that more text cannot change. */
  finished: Tree[];
  /** How much of the source those take. */
  finishedLength: number;
  unfinished: Tree[];
}

/** The lexer's time grows with the square of a run of delimiters or spaces, and its depth with their nesting. */
const PATHOLOGICAL = /(?:[>[(*`] ?){400}|(?<! ) {1000}/;

const BLOCKS_PER_GROUP = 32;

export function parseWhole(source: string, context: Context): Tree[] {
  return toBlocks(lexOrPlain(source), context);
}

/** Parses the end of an answer that is still being written. */
export function parseTail(source: string, context: Context): Blocks {
  const tokens = lexOrPlain(mend(source));
  const blocks = tokens.filter(({ type }) => type !== 'space');
  // A block is finished once the next has a whole line: until then, "2" may yet become "2. ".
  const firstOpen = blocks.at(blocks.at(-1)?.raw.includes('\n') ? -1 : -2);
  const closed = tokens.slice(0, firstOpen ? tokens.indexOf(firstOpen) : 0);
  const raw = closed.map((token) => token.raw).join('');
  // The lexer drops carriage returns and repeated link definitions, and offsets then no longer add up.
  const count = source.startsWith(raw) ? closed.length : 0;
  return {
    finished: toBlocks(tokens.slice(0, count), context),
    finishedLength: count && raw.length,
    unfinished: toBlocks(tokens.slice(count), context),
  };
}

/**
 * The browser visits every sibling of the block that grows, on each paint. So the blocks of a long
 * answer, after its first few, go into boxes that it can pass over whole.
 */
export function inGroups(blocks: Tree[]): Tree[] {
  const outermost: Tree[] = [];
  let group = outermost;
  for (const block of blocks) {
    // A heading at the top of a box would lose the space above it.
    if (group.length >= BLOCKS_PER_GROUP && typeof block === 'object' && block.tag !== 'h3') {
      group = [];
      outermost.push({ tag: 'div', attributes: { class: 'prose' }, children: group });
    }
    group.push(block);
  }
  return outermost;
}

function lexOrPlain(source: string): Token[] {
  try {
    if (!PATHOLOGICAL.test(source)) return lex(source);
  } catch {
    // Nested too deeply, or too much work.
  }
  return [{ type: 'plain', raw: source }];
}
