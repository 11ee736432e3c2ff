import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ownersOrigins } from './owners-origins.ts';

test("the owner's origins come from wrangler.toml and .dev.vars, as a list or as text", () => {
  const folder = mkdtempSync(join(tmpdir(), 'origins-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const config = join(folder, 'wrangler.toml');
  writeFileSync(config, '[vars]\nSITE_URL = "https://shop.test"\nALLOWED_ORIGINS = ["a.test", "*.b.test"]');
  expect(ownersOrigins(config, { ALLOWED_ORIGINS: 'http://localhost:3000, c.test', SITE_URL: '' })).toEqual([
    'a.test',
    '*.b.test',
    'https://shop.test',
    'http://localhost:3000',
    'c.test',
  ]);
});
