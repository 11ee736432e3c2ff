// Whose conversation a tab may show. A user's needs both: the page has their JWT, and the browser names them.

import { userIn } from '../../sign-in.ts';
import type { Person } from '../../state/tokens.ts';

export type IdentityState =
  /** The page gave a function, and there is no answer from it yet. Nothing is shown or sent. */
  { kind: 'unknown' } | { kind: 'anonymous' } | { kind: 'user'; id: string; jwt: string };

/** `browserUser` is '' for nobody, and undefined if this page's own word is the latest. */
export type IdentityEvent =
  | { type: 'page-answered'; jwt: string | null | undefined; browserUser?: string }
  | { type: 'page-failed' }
  | { type: 'browser-changed'; browserUser?: string };

export const UNKNOWN: IdentityState = { kind: 'unknown' };
const ANONYMOUS: IdentityState = { kind: 'anonymous' };

export function nextIdentity(state: IdentityState, event: IdentityEvent): IdentityState {
  switch (event.type) {
    case 'page-answered': {
      const { jwt, browserUser } = event;
      const id = userIn(jwt);
      return jwt && (browserUser ?? id) === id ? { kind: 'user', id, jwt } : ANONYMOUS;
    }
    case 'page-failed':
      return UNKNOWN;
    case 'browser-changed':
      if (event.browserUser === '') return ANONYMOUS;
      return state.kind === 'user' && (event.browserUser ?? state.id) !== state.id ? UNKNOWN : state;
  }
}

export function personIn(state: IdentityState): Person {
  if (state.kind === 'unknown') return undefined;
  return state.kind === 'user' ? state.id : '';
}
