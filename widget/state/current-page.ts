import { PAGE_LIMITS } from '../../shared/limits.ts';
import type { Page } from '../../shared/protocol.ts';
import type { Tab } from './tab.ts';

/** The query and the fragment can hold tokens, so they never leave the page. */
export function currentPage({ location, document }: Tab): Page {
  return {
    url: (location.origin + location.pathname).slice(0, PAGE_LIMITS.url),
    title: document.title.slice(0, PAGE_LIMITS.title),
  };
}
