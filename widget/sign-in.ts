// Who is signed in is a fact of the browser: the latest `identify` in any tab decides it, panel or no panel.
import type { Identity } from './public.ts';

/** Holds the user's id, or '' for nobody. It exists only once a signed-in visitor has opened the chat. */
export const USER_KEY = 'kimi-chat:user';

/** A page's latest call of `identify`. */
export interface Statement {
  identity?: Identity;
  /** What was stored when the call was made. It is removed once any tab has announced a user. */
  over?: string | null;
  /** What the function gave, if it has been called. */
  answer?: Promise<string | null>;
}

export type SignIn = ReturnType<typeof createSignIn>;

/** Unverified, so it only decides what to show. The Worker decides what to give. */
export function claimsOf(jwt: string): { sub?: unknown; exp?: number } {
  try {
    return { ...JSON.parse(atob(jwt.split('.')[1]?.replaceAll('-', '+').replaceAll('_', '/') ?? '')) };
  } catch {
    return {};
  }
}

export function userIn(jwt: string | null | undefined): string {
  return jwt ? `${claimsOf(jwt).sub}` : '';
}

/** An old launcher meets a new panel after a deploy, so what this returns may only grow. */
export function createSignIn(tab: Pick<typeof window, 'localStorage' | 'BroadcastChannel'>) {
  /** Fires `message` for whatever any tab says, this one included. */
  const channel = new tab.BroadcastChannel(USER_KEY);
  const signIn = {
    channel,
    said: {} as Statement,
    /** The user last announced. Undefined if a tab gave a function, and has not called it. */
    heard: undefined as string | undefined,
    /** The page's JSON for the assistant. It is kept here because it must not outlast its user. */
    context: undefined as string | undefined,

    stored(): string | null {
      try {
        return tab.localStorage.getItem(USER_KEY);
      } catch {
        return null;
      }
    },

    announce(user?: string): void {
      if (user !== undefined && signIn.stored() !== null) tab.localStorage.setItem(USER_KEY, user);
      channel.postMessage(user);
      channel.dispatchEvent(new MessageEvent('message', { data: user }));
    },

    async identify(identity: Identity): Promise<void> {
      const said: Statement = { identity, over: signIn.stored() };
      if (signIn.said.identity && !identity) signIn.context = undefined;
      signIn.said = said;
      if (typeof identity !== 'function') return signIn.announce(userIn(identity));
      try {
        // The function costs a request, which is made only if there is an earlier user to be told from.
        if (said.over !== null) said.answer = Promise.resolve().then(identity);
        signIn.announce();
        const jwt = await said.answer;
        if (said.answer && signIn.said === said && said.over !== undefined) signIn.announce(userIn(jwt));
      } catch {
        // The panel asks again, and reports it.
      }
    },
  };
  let lastUser: string | undefined;
  channel.onmessage = ({ data }) => {
    signIn.heard = data ?? undefined;
    if (signIn.heard === undefined) return;
    signIn.said.over = undefined;
    if (lastUser && lastUser !== data) signIn.context = undefined;
    lastUser = data;
  };
  return signIn;
}
