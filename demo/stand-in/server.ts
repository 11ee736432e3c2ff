// A strict local imitation of the Kimi API, with routes by which tests script and inspect it.
import { randomUUID } from 'node:crypto';
import type { HttpBindings } from '@hono/node-server';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { Hono } from 'hono';
import { type LocalServer, listen } from '../listen.ts';
import { Account } from './account.ts';
import { answer } from './completions.ts';
import { fileRoutes } from './files.ts';
import type { ScriptedReply } from './script.ts';

type AccountEnv = { Bindings: HttpBindings; Variables: { account: Account } };

const accountRoutes = new Hono<AccountEnv>()
  .post('/v1/chat/completions', async (c) => {
    void answer(c.var.account, c.req.header('Authorization'), await c.req.text(), c.env.outgoing).catch(() =>
      c.env.outgoing.destroy(),
    );
    return RESPONSE_ALREADY_SENT;
  })
  .route('/v1/files', fileRoutes)
  .get('/files', (c) => c.json(c.var.account.files))
  .post('/script', async (c) => c.json(c.var.account.script.push(...(await c.req.json<ScriptedReply[]>()))))
  .delete('/script', (c) => c.json(c.var.account.script.splice(0)))
  .get('/requests', (c) => c.json(c.var.account.requests))
  .get('/gates/:name', async (c) =>
    c.json((await c.var.account.gate(c.req.param('name')).reached.promise) ?? null),
  )
  .post('/gates/:name', (c) => c.json(c.var.account.gate(c.req.param('name')).released.resolve() ?? null))
  .put('/endpoints/:name', async (c) => {
    c.var.account.endpoints.set(c.req.param('name'), { responses: await c.req.json(), hits: [] });
    return c.json(null);
  })
  .get('/endpoints/:name', (c) => c.json(c.var.account.endpoints.get(c.req.param('name'))?.hits ?? []))
  // Stands in for whatever else the Worker calls: an owner's API, a webhook, a weather service.
  .all('/served/:name/*', async (c) => {
    const name = c.req.param('name');
    const endpoint = c.var.account.endpoints.get(name);
    if (!endpoint) return c.notFound();
    const { pathname, search } = new URL(c.req.url);
    const path = pathname.slice(pathname.indexOf(`/served/${name}`) + `/served/${name}`.length);
    const hit = {
      method: c.req.method,
      path,
      query: search,
      headers: c.req.header(),
      body: await c.req.text(),
    };
    const { responses, hits } = endpoint;
    const { status, headers, body = '', hold } = responses[hits.length] ?? responses.at(-1) ?? {};
    hits.push(hit);
    if (hold) await c.var.account.waitAt(hold);
    return new Response(typeof body === 'string' ? body || null : JSON.stringify(body), { status, headers });
  });

export function startStandIn(): Promise<LocalServer> {
  const accounts = new Map<string, Account>();
  const app = new Hono<AccountEnv>()
    .post('/accounts', async (c) => {
      const id = randomUUID();
      const account = new Account(await c.req.json());
      accounts.set(id, account);
      return c.json({ id, apiKey: account.apiKey });
    })
    .use('/accounts/:id/*', async (c, next) => {
      const account = accounts.get(c.req.param('id'));
      if (!account) return c.notFound();
      c.set('account', account);
      await next();
    })
    .route('/accounts/:id', accountRoutes);
  return listen(app.fetch);
}
