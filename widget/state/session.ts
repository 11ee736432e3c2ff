import { signal } from '@preact/signals';
import type { PublicConfig, SessionRequest } from '../../shared/protocol.ts';
import type { Host } from '../host.ts';
import { ChatError, type Route, request } from '../transport/request.ts';
import { claimsOf, createJwtSource } from './identity.ts';
import { createSlot } from './storage.ts';

/** Stored in visitors' browsers: a change needs a migration. */
interface SavedSession {
  token: string;
  signedIn?: boolean;
}

export type Session = ReturnType<typeof createSession>;

/** Who the visitor is to the Worker: a conversation's token, and perhaps a JWT. */
export function createSession(host: Host) {
  const { endpoint = '', storage } = host.options;
  const key = `kimi-chat:${endpoint.replace(/\/+$/, '')}`;
  const saved = createSlot<SavedSession>(key, storage);
  const config = signal<PublicConfig>();
  let currentJwt = createJwtSource(host.identity);
  let user: unknown;
  let loadingConfig: Promise<PublicConfig> | undefined;

  function loadConfig(): Promise<PublicConfig> {
    loadingConfig ??= request(endpoint, 'GET /config').then((response) => response.json());
    return loadingConfig.then(
      (loaded) => (config.value = loaded),
      (error) => {
        loadingConfig = undefined;
        throw error;
      },
    );
  }

  /** A signed-in conversation lies dormant, and is not lost, until the page calls `identify`. */
  async function credentials() {
    const jwt = await currentJwt();
    const session = saved.read();
    user = claimsOf(jwt).sub;
    return { jwt, token: jwt || !session?.signedIn ? session?.token : undefined };
  }

  async function passChallenge(siteKey: string): Promise<string> {
    const { solveChallenge } = await import('../transport/turnstile.ts');
    return solveChallenge(host.element, siteKey).catch(() => {
      const message = "Turnstile failed. Check TURNSTILE_SITE_KEY and the page's CSP.";
      throw new ChatError({ code: 'challenge_failed', message });
    });
  }

  async function createToken(jwt: string | undefined, signal?: AbortSignal): Promise<string> {
    const { turnstileSiteKey: siteKey } = await loadConfig();
    const body: SessionRequest = { turnstileToken: siteKey && (await passChallenge(siteKey)) };
    const { token } = await (await request(endpoint, 'POST /sessions', { jwt, body, signal })).json();
    saved.write({ token });
    return token;
  }

  return {
    key,
    config,
    loadConfig,
    exists: async () => Boolean((await credentials()).token),
    /** It belongs to a signed-in visitor, and the page has not said that one is here. */
    isDormant: () => !host.identity && saved.read()?.signedIn,
    forget: () => saved.write(undefined),

    /** Makes a request in this conversation, which it creates if there is none. */
    async call(route: Route, body?: object, signal?: AbortSignal): Promise<Response> {
      const known = await credentials();
      const { jwt } = known;
      const token = known.token ?? (await createToken(jwt, signal));
      const response = await request(endpoint, route, { token, jwt, body, signal });
      // The Worker gives a conversation to whoever writes in it, not to whoever reads it.
      if (jwt && route !== 'GET /stream' && saved.read()?.token === token)
        saved.write({ token, signedIn: true });
      return response;
    },

    async stop(): Promise<void> {
      // Read first, because `reset` forgets it next.
      const token = saved.read()?.token;
      if (token) await request(endpoint, 'POST /stop', { token, jwt: await currentJwt() });
    },

    /** Takes up the host's identity. Resolves to whether whoever was signed in has left. */
    async identify(): Promise<boolean> {
      const previous = user;
      currentJwt = createJwtSource(host.identity);
      if (host.identity === null && saved.read()?.signedIn) saved.write(undefined);
      await credentials().catch(() => (user = undefined));
      return previous !== undefined && user !== previous;
    },
  };
}
