import { PAGE_LIMITS } from '../../../shared/limits.ts';
import type { MessageRequest, Page } from '../../../shared/protocol.ts';
import type { NewEntry } from '../../agent/history.ts';

/** The time and the page travel with the message: in the system prompt they would lose the prefix cache. */
export function questionEntry({ text, page }: MessageRequest, signedIn: boolean): NewEntry {
  const time = `${new Date().toISOString().slice(0, 16)}Z`;
  const context = JSON.stringify({ time, page: page && trimmed(page), signedIn: signedIn || undefined });
  // Escaped, so that a page's title cannot close the tag.
  const content = `${text}\n\n<context>${context.replaceAll('<', '\\u003c')}</context>`;
  return { role: 'user', json: JSON.stringify({ role: 'user', content }), shown: text, notes: {} };
}

/** Only the origin and the path: a query or a fragment can carry a reset or checkout token. */
function trimmed({ url, title }: Page): Page | undefined {
  const parsed = URL.parse(url);
  if (!parsed || !/^https?:$/.test(parsed.protocol)) return;
  return {
    url: (parsed.origin + parsed.pathname).slice(0, PAGE_LIMITS.url),
    title: title.slice(0, PAGE_LIMITS.title).toWellFormed(),
  };
}
