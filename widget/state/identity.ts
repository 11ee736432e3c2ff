import type { Identity } from '../public.ts';
import { ChatError } from '../transport/request.ts';

const RENEW_BEFORE_MS = 30_000;

/** Gives the JWT for each request, and asks the page's function again only when it is about to expire. */
export function createJwtSource(identity: Identity | undefined): () => Promise<string | undefined> {
  let jwt: string | undefined;
  return async () => {
    if (typeof identity !== 'function') return identity || undefined;
    const { exp = 0 } = claimsOf(jwt);
    if (exp * 1000 < Date.now() + RENEW_BEFORE_MS) {
      try {
        jwt = (await identity()) || undefined;
      } catch (error) {
        throw new ChatError({ code: 'unauthorized', reason: 'identity', message: `identify: ${error}` });
      }
    }
    return jwt;
  };
}

/** Unverified, so it only decides what to show. The Worker decides what to give. */
export function claimsOf(jwt = ''): { sub?: unknown; exp?: number } {
  try {
    return { ...JSON.parse(atob(jwt.split('.')[1]?.replaceAll('-', '+').replaceAll('_', '/') ?? '')) };
  } catch {
    return {};
  }
}
