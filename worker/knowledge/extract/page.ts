import type { Page } from '../page.ts';
import { readDirectives } from './directives.ts';
import { outlineHtml } from './html.ts';
import { outlineMarkdown } from './markdown.ts';
import type { Outline } from './outline.ts';
import { oneLine, passagesOf } from './passages.ts';
import type { SiteTemplate } from './template.ts';

export interface Served {
  text: string;
  type: string;
  robotsTag: string;
}

export interface Reading {
  /** Absent if the page asks not to be indexed. */
  page?: Page;
  links: string[];
  base: string;
  /** The address that the page names as its own. */
  canonical?: string;
  /** Where a page that is only a meta refresh leads. */
  refresh?: string;
}

/** What to index and where to go next, as far as the page permits. */
export function readPage(url: string, served: Served, _template?: SiteTemplate): Reading {
  const outline = outlineOf(url, served);
  const { index, follow } = readDirectives([served.robotsTag, ...outline.directives]);
  const firstHeading = outline.sections.find(({ level }) => level > 0)?.heading ?? '';
  const title = oneLine(outline.title) || oneLine(firstHeading);
  return {
    page: index ? { url, title, passages: passagesOf(outline.sections) } : undefined,
    links: follow ? outline.links : [],
    base: URL.parse(outline.base ?? '', url)?.href ?? url,
  };
}

/** Covers only what is indexed, so a new menu or a fresh token in a script is no change. */
export async function fingerprint({ title, passages }: Page): Promise<string> {
  const bytes = new TextEncoder().encode(JSON.stringify([title, passages]));
  return new Uint8Array(await crypto.subtle.digest('SHA-256', bytes), 0, 12).toBase64();
}

function outlineOf(url: string, { text, type }: Served): Outline {
  if (type.includes('html')) return outlineHtml(text);
  if (type.includes('markdown') || /\.(md|markdown)$/i.test(new URL(url).pathname))
    return outlineMarkdown(text);
  const sections = type.startsWith('text/plain') ? [{ level: 0, heading: '', anchor: '', text }] : [];
  return { title: '', sections, links: [], directives: [] };
}
