// Crawls the Python 3.11 documentation on loopback, in workerd, then asks it the questions.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { serve } from '@hono/node-server';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono } from 'hono';
import { unstable_startWorker } from 'wrangler';
import { QUESTIONS } from './questions.ts';

const ROUNDS = 5;
const root = process.argv[2] ?? '/usr/share/doc/python3.11/html';
if (!existsSync(join(root, 'library/csv.html'))) {
  throw new Error(
    `${root} does not hold the Python documentation. Install python3.11-doc, or pass its folder.`,
  );
}

const site = serve({ fetch: new Hono().use(serveStatic({ root })).fetch, hostname: '127.0.0.1', port: 0 });
await once(site, 'listening');
const siteUrl = `http://127.0.0.1:${(site.address() as AddressInfo).port}/`;

let batchRows: number[] = [];
const worker = await unstable_startWorker({
  config: join(import.meta.dirname, 'wrangler.toml'),
  bindings: { SITE_URL: { type: 'plain_text', value: siteUrl } },
  dev: {
    server: { hostname: '127.0.0.1', port: 0 },
    inspector: false,
    persist: false,
    watch: false,
    logLevel: 'error',
    structuredLogsHandler({ message }) {
      if (message.includes('"crawl_batch"')) batchRows.push(JSON.parse(message).rows);
    },
  },
});

try {
  await crawl('First crawl');
  await crawl('Refresh, with nothing changed');
  await ask();
} finally {
  await worker.dispose();
  site.close();
}

async function call<Answer>(path: string): Promise<Answer> {
  const response = await fetch(new URL(path, await worker.url));
  if (!response.ok) throw new Error(await response.text());
  return response.json() as Promise<Answer>;
}

async function crawl(name: string): Promise<void> {
  type Status = { state: string; problem?: string } & Record<
    'pages' | 'bytes' | 'startedAt' | 'finishedAt',
    number
  >;
  batchRows = [];
  let status = await call<Status>('/crawl');
  while (status.state === 'crawling' && !status.problem) {
    await sleep(500);
    status = await call<Status>('/status');
  }
  if (status.problem) throw new Error(`${status.problem} (${status.pages} pages)`);
  const seconds = ((status.finishedAt - status.startedAt) / 1000).toFixed(0);
  const rows = batchRows.reduce((sum, count) => sum + count, 0);
  console.log(
    `${name}: ${status.pages} pages, ${seconds} s, ${batchRows.length} batches, ${rows} rows written`,
  );
  console.log(`  Database: ${(status.bytes / 1e6).toFixed(1)} MB`);
}

async function ask(): Promise<void> {
  const times: number[] = [];
  const ranks = new Map<string, number>();
  for (let round = 0; round < ROUNDS; round++) {
    for (const [question, ...pages] of QUESTIONS) {
      const began = performance.now();
      const { matches } = await call<{ matches: { url: string }[] }>(
        `/search?q=${encodeURIComponent(question)}`,
      );
      times.push(performance.now() - began);
      const index = matches.findIndex(({ url }) => pages.includes(new URL(url).pathname.slice(1)));
      ranks.set(question, index < 0 ? Number.POSITIVE_INFINITY : index + 1);
    }
  }

  times.sort((a, b) => a - b);
  const at = (share: number) => `${times[Math.ceil(times.length * share) - 1]?.toFixed(1)} ms`;
  console.log(`Query, over HTTP: median ${at(0.5)}, 95th percentile ${at(0.95)}, slowest ${at(1)}`);
  for (const top of [1, 5]) {
    const found = [...ranks.values()].filter((rank) => rank <= top).length;
    console.log(`A right page among the top ${top}: ${found} of ${QUESTIONS.length}`);
  }
  for (const [question, rank] of ranks) if (rank > 5) console.log(`  Missed: ${question}`);
}
