// markdown.js: for a panel whose own Markdown chunk a deploy has removed, or that could not load it.
import { createMarkdownView as create } from '../markdown/markdown.ts';
import css from './markdown.css?inline';

// The panel of release 0.1 takes the styles of its cards, forms and sources from here.
const sheet = new CSSStyleSheet();
sheet.replaceSync(css);

export const createMarkdownView: typeof create = (container, ...rest) => {
  const sheets = (container.getRootNode() as ShadowRoot).adoptedStyleSheets;
  if (!sheets.includes(sheet)) sheets.push(sheet);
  return create(container, ...rest);
};
