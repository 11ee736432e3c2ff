// The entry of the Markdown chunk. It imports nothing from the panel, so an old panel can use a new one.
import { parseTail, parseWhole } from './blocks.ts';
import { patch } from './patch.ts';
import css from './prose.css?inline';
import type { Tree } from './tree.ts';

const MIN_PAINT_INTERVAL_MS = 100;
/** One long list, table or fence is lexed whole each time, so it is painted less often as it grows. */
const CHARACTERS_PER_MS = 10;

const sheet = new CSSStyleSheet();
sheet.replaceSync(css);

export interface MarkdownView {
  show(text: string, complete: boolean): void;
  dispose(): void;
}

export function createMarkdownView(container: HTMLElement, copyLabel: string): MarkdownView {
  const context = { base: location.href, copyLabel };
  const trees: Tree[] = [];
  /** The start of the text whose blocks are finished, and how many nodes show it. */
  let frozen = { length: 0, count: 0 };
  let painted = '';
  let latest = '';
  let timer: ReturnType<typeof setTimeout> | undefined;
  const sheets = (container.getRootNode() as ShadowRoot).adoptedStyleSheets;
  if (!sheets.includes(sheet)) sheets.push(sheet);
  container.replaceChildren();

  function replaceFrom(count: number, wanted: Tree[]): void {
    const shown = trees.splice(count);
    const first = shown.reduce<ChildNode | null>(
      (node) => (node ? node.previousSibling : container.lastChild),
      null,
    );
    patch(container, first, shown, wanted);
    for (const tree of wanted) trees.push(tree);
  }

  function paintTail(): void {
    timer = undefined;
    if (latest === painted) return;
    // A retried step withdraws text.
    if (!latest.startsWith(painted)) frozen = { length: 0, count: 0 };
    painted = latest;
    const { finished, finishedLength, unfinished } = parseTail(latest.slice(frozen.length), context);
    replaceFrom(frozen.count, [...finished, ...unfinished]);
    frozen = { length: frozen.length + finishedLength, count: frozen.count + finished.length };
    timer = setTimeout(
      paintTail,
      Math.max(MIN_PAINT_INTERVAL_MS, (latest.length - frozen.length) / CHARACTERS_PER_MS),
    );
  }

  function dispose(): void {
    clearTimeout(timer);
    timer = undefined;
  }

  return {
    dispose,
    show(text, complete) {
      // Withdrawn text goes at once.
      if (text.length < latest.length) dispose();
      latest = text;
      if (!complete) {
        if (timer === undefined) paintTail();
        return;
      }
      // Lexed whole at the end, because a link's definition can come after it.
      dispose();
      replaceFrom(0, parseWhole(text, context));
      frozen = { length: 0, count: 0 };
      painted = text;
    },
  };
}
