// The benchmark's Worker: the real SiteIndex, with a way in over HTTP.
import { exports } from 'cloudflare:workers';
import { SiteIndex } from '../../worker/knowledge/site-index.ts';

export class MeasuredIndex extends SiteIndex {
  bytes(): number {
    return this.ctx.storage.sql.databaseSize;
  }
}

const namespaces = exports as unknown as { MeasuredIndex: DurableObjectNamespace<MeasuredIndex> };

export default {
  async fetch(request: Request): Promise<Response> {
    const { pathname, searchParams } = new URL(request.url);
    const index = namespaces.MeasuredIndex.getByName('site');
    if (pathname === '/search') return Response.json(await index.search(searchParams.get('q') ?? ''));
    if (pathname === '/crawl') await index.crawlNow();
    return Response.json({ ...(await index.status()), bytes: await index.bytes() });
  },
};
