import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono } from 'hono';
import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import { sign } from 'hono/jwt';
import { createShopApi, DEMO_CUSTOMER } from '../shop-api.ts';
import { layout } from './layout.ts';

const TITLES: Record<string, string> = {
  home: 'Fernhill Coffee',
  shipping: 'Shipping',
  returns: 'Returns',
  brewing: 'Brewing guide',
  help: 'Help',
  playground: 'Playground',
};
const JWT_SECONDS = 600;

interface SiteOptions {
  /** The site and the Worker each need the other's address, so this one comes late. */
  workerUrl: Promise<string>;
  usesStandIn: boolean;
  identitySecret: string;
  shopKey: string;
}

export function createSite({ workerUrl, usesStandIn, identitySecret, shopKey }: SiteOptions) {
  return new Hono()
    .route('/shop-api', createShopApi(shopKey))
    .post('/session', (c) => {
      if (getCookie(c, 'signed-in')) deleteCookie(c, 'signed-in');
      else setCookie(c, 'signed-in', 'yes', { httpOnly: true, sameSite: 'Lax' });
      return c.redirect(URL.parse(c.req.header('Referer') ?? '')?.pathname ?? '/', 303);
    })
    .get('/chat-token', async (c) => {
      if (!getCookie(c, 'signed-in')) return c.body(null, 401);
      return c.text(
        await sign({ sub: DEMO_CUSTOMER, exp: Math.floor(Date.now() / 1000) + JWT_SECONDS }, identitySecret),
      );
    })
    .post('/handoffs', async (c) => {
      const { email, question } = await c.req.json<Record<string, string>>();
      console.log(`The shop's webhook was called: ${JSON.stringify({ email, question })}`);
      return c.body(null, 204);
    })
    .get('/robots.txt', (c) => c.text('User-agent: *\nDisallow: /playground\n'))
    .get('/:page?', async (c, next) => {
      const name = c.req.param('page') ?? 'home';
      if (!Object.hasOwn(TITLES, name)) return next();
      const content = await readFile(join(import.meta.dirname, 'pages', `${name}.html`), 'utf8');
      const signedIn = Boolean(getCookie(c, 'signed-in'));
      return c.html(
        layout({
          title: TITLES[name] ?? '',
          content,
          workerUrl: await workerUrl,
          usesStandIn,
          signedIn,
          hasBareTag: name === 'playground',
        }),
      );
    })
    .use(serveStatic({ root: join(import.meta.dirname, 'public') }));
}
