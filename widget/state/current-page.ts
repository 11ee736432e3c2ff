import { MAX_CONTEXT_LENGTH, PAGE_LIMITS } from '../../shared/limits.ts';
import type { MessageRequest } from '../../shared/protocol.ts';
import type { Host } from '../host.ts';
import type { Tab } from './tab.ts';

/** What goes along with a visitor's words. A mistake of the page's never keeps those from being sent. */
export function currentPage(
  { location, document }: Tab,
  { signIn: { context = 'null' }, warn }: Host,
): Pick<MessageRequest, 'page' | 'context'> {
  const isUsable = context[0] === '{' && context.length <= MAX_CONTEXT_LENGTH;
  if (!isUsable && context !== 'null') warn('ignored context: too long, or no object');
  return {
    page: {
      // The query and the fragment can hold tokens, so they never leave the page.
      url: (location.origin + location.pathname).slice(0, PAGE_LIMITS.url),
      title: document.title.slice(0, PAGE_LIMITS.title),
    },
    context: isUsable ? JSON.parse(context) : undefined,
  };
}
