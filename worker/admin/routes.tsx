import { Hono } from 'hono';
import { putSecret } from '../config/problem.ts';
import { limitBody } from '../http/bodies.ts';
import { type AppEnv, accepted, rejection } from '../http/context.ts';
import { conversation, directory, ledger, siteIndex } from '../objects.ts';
import { refuse } from '../refusal.ts';
import { pageHeaders } from './headers.ts';
import { CONVERSATION_PATH } from './pages.tsx';
import { ownerOnly, signOut } from './sign-in.tsx';
import { SetupPage } from './views/setup.tsx';

const TURNSTILE = 'https://challenges.cloudflare.com';

const admin = new Hono<AppEnv>()
  .use(pageHeaders(), limitBody, (c, next) => {
    if (c.var.setup.settings.ADMIN_TOKEN) return ownerOnly(c, next);
    throw rejection(refuse('not_found', `/admin is off. ${putSecret('ADMIN_TOKEN')}`));
  })
  .post('/sign-out', (c) => {
    signOut(c);
    return c.redirect('/admin', 303);
  })
  .on('POST', ['/pause', '/resume'], async (c) => {
    await ledger().setPaused(c.req.path.endsWith('/pause'));
    return c.redirect('/admin', 303);
  })
  .post('/crawl', async (c) => {
    await siteIndex().crawlNow();
    return c.redirect('/admin', 303);
  })
  .post(`${CONVERSATION_PATH}/delete`, async (c) => {
    accepted(await conversation(c.req.param('id')).eraseForOwner());
    return c.redirect('/admin/conversations', 303);
  })
  .get('*', (c) => directory().fetch(c.req.url));

/** The Worker's own pages: `/`, which helps with set-up, and `/admin`. */
export const ownersPages = new Hono<AppEnv>()
  .get('/', pageHeaders(`script-src 'self' ${TURNSTILE}; frame-src ${TURNSTILE}; connect-src 'self'`), (c) =>
    c.html(<SetupPage origin={new URL(c.req.url).origin} setup={c.var.setup} />),
  )
  .route('/admin', admin);
