import type { MiddlewareHandler } from 'hono';
import { deleteCookie, getSignedCookie, setSignedCookie } from 'hono/cookie';
import { timingSafeEqual } from 'hono/utils/buffer';
import { countRequest } from '../http/caller.ts';
import { type AppContext, type AppEnv, accepted, rejection } from '../http/context.ts';
import { sign, visitorOf } from '../http/signing.ts';
import { ledger } from '../objects.ts';
import { refuse } from '../refusal.ts';
import { HOUR_MS, MINUTE_MS } from '../time.ts';
import { SignInPage } from './views/sign-in.tsx';

const COOKIE = 'kimi-chat-admin';
const SESSION_MS = 12 * HOUR_MS;
const GUESSES = { limit: 5, periodMs: 15 * MINUTE_MS };

/** Lets in a script that has the token, and a browser that has signed in with it. */
export const ownerOnly: MiddlewareHandler<AppEnv> = async (c, next) => {
  const bearer = c.req.header('Authorization')?.match(/^Bearer\s+(.+)$/i)?.[1];
  if (bearer) {
    accepted(await checkToken(c, bearer));
    return next();
  }
  // A browser names the origin of every form that it posts, and a page cannot change that.
  if (c.req.method !== 'GET' && c.req.header('Origin') !== new URL(c.req.url).origin) {
    throw rejection(
      refuse('origin_not_allowed', 'Post this from /admin, or send ADMIN_TOKEN as a bearer token.'),
    );
  }
  if (c.req.method === 'POST' && c.req.path === '/admin/sign-in') return signIn(c);
  const expiresAt = await getSignedCookie(c, await cookieSecret(c), COOKIE);
  return Number(expiresAt) > Date.now() ? next() : c.html(<SignInPage />, 401);
};

export function signOut(c: AppContext): void {
  deleteCookie(c, COOKIE, { path: '/admin' });
}

async function signIn(c: AppContext): Promise<Response> {
  const refusal = await checkToken(c, new URLSearchParams(await c.req.text()).get('token') ?? '');
  if (refusal) {
    const { status, headers } = rejection(refusal).getResponse();
    headers.delete('Content-Type');
    return c.html(<SignInPage problem={refusal.error.message} />, { status: status as 401, headers });
  }
  await setSignedCookie(c, COOKIE, String(Date.now() + SESSION_MS), await cookieSecret(c), {
    path: '/admin',
    httpOnly: true,
    sameSite: 'Strict',
    secure: c.req.url.startsWith('https:'),
  });
  return c.redirect('/admin', 303);
}

/** Once the guesses are spent the right token is refused too, or the limit would hide nothing. */
async function checkToken(c: AppContext, typed: string) {
  // Always by address: a JWT must not buy more guesses.
  const visitor = await visitorOf(c.req.raw);
  accepted(countRequest(c, visitor));
  const right = await timingSafeEqual(typed.trim(), c.var.setup.settings.ADMIN_TOKEN ?? '');
  const refusal = await ledger().take(`guesses:${visitor}`, GUESSES.limit, GUESSES.periodMs, right ? 0 : 1);
  return refusal ?? (right ? undefined : refuse('unauthorized', 'That is not the ADMIN_TOKEN.'));
}

/** Changing the token signs everyone out. With the deployment's key in it, a cookie is no help in guessing. */
function cookieSecret(c: AppContext): Promise<string> {
  return sign(`admin:${c.var.setup.settings.ADMIN_TOKEN}`);
}
