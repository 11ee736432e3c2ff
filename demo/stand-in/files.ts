// The files API, as far as extraction needs it. A PDF's text is the strings that it shows uncompressed.
import { randomUUID } from 'node:crypto';
import { type Context, Hono } from 'hono';
import type { Account } from './account.ts';

const SHOWN_STRING = /\(([^()]*)\) Tj/g;

function refuse(c: Context, status: 400 | 401 | 404 | 500, type: string, message: string) {
  return c.json({ error: { type, message } }, status);
}

export const fileRoutes = new Hono<{ Variables: { account: Account } }>()
  .use(async (c, next) => {
    const { apiKey, options } = c.var.account;
    if (c.req.header('Authorization') !== `Bearer ${apiKey}`) {
      return refuse(c, 401, 'invalid_authentication_error', 'Invalid Authentication');
    }
    if (options.failFileRequests === c.req.method) return refuse(c, 500, 'server_error', 'Failed');
    await next();
  })
  .post('/', async (c) => {
    const { file, purpose } = await c.req.parseBody();
    if (!(file instanceof File) || purpose !== 'file-extract' || file.size === 0) {
      return refuse(c, 400, 'invalid_request_error', 'Invalid purpose or file');
    }
    const body = await file.text();
    const shown = Array.from(body.matchAll(SHOWN_STRING), ([, text]) => text).join('\n\n');
    const id = randomUUID();
    const text = file.name.endsWith('.pdf') ? shown : body;
    c.var.account.files.push({ id, name: file.name, text, deleted: false });
    return c.json({ id, object: 'file', bytes: file.size, filename: file.name, purpose, status: 'ok' });
  })
  .on(['GET', 'DELETE'], ['/:file', '/:file/content'], (c) => {
    const file = c.var.account.files.find(({ id, deleted }) => id === c.req.param('file') && !deleted);
    const isRead = c.req.method === 'GET';
    if (!file || isRead !== c.req.path.endsWith('/content')) {
      return refuse(c, 404, 'resource_not_found_error', 'File not found');
    }
    if (isRead) return c.json({ content: file.text, filename: file.name, type: 'file' });
    file.deleted = true;
    return c.json({ id: file.id, object: 'file', deleted: true });
  });
