// markdown.js: for a panel of release 0.1, whose own Markdown chunk a deploy has removed.
import { createMarkdownView as create } from '../markdown/markdown.ts';
import css from './markdown.css?inline';

// That panel takes the styles of its cards, forms and sources from here.
const sheet = new CSSStyleSheet();
sheet.replaceSync(css);

export const createMarkdownView: typeof create = (container, ...rest) => {
  const sheets = (container.getRootNode() as ShadowRoot).adoptedStyleSheets;
  if (!sheets.includes(sheet)) sheets.push(sheet);
  return create(container, ...rest);
};
