// The entry of a chunk that shares no code with the panel or with Markdown, which loads it.
import css from './coloured-code.css?inline';
import { type Token, toTokens } from './tokens.ts';

const sheet = new CSSStyleSheet();
sheet.replaceSync(css);

/** Colours each `<code data-language>` that is still plain. */
export async function colourCode(blocks: HTMLElement[]): Promise<void> {
  // Replacing the text would drop a selection in it.
  while (getSelection()?.toString()) {
    await new Promise((resolve) => document.addEventListener('selectionchange', resolve, { once: true }));
  }
  for (const code of blocks) {
    if (!code.isConnected || code.firstElementChild) continue;
    const tokens = toTokens(code.textContent, code.dataset.language ?? '');
    if (tokens.length === 0) continue;
    const sheets = (code.getRootNode() as ShadowRoot).adoptedStyleSheets;
    if (!sheets.includes(sheet)) sheets.push(sheet);
    code.replaceChildren(...tokens.map(toNode));
    code.normalize();
  }
}

function toNode({ text, kind }: Token): Node | string {
  if (!kind) return text;
  const span = document.createElement('span');
  span.dataset.token = kind;
  span.append(text);
  return span;
}
