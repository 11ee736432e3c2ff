import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';

test.each([
  ['call any', "export { Conversation } from './misspelt';", 'Could not resolve "./misspelt"'],
  ['doctor', "export class Conversation {}\nthrow new Error('Boom');", 'Boom'],
])('%s ends with the reason when the entry file is broken', (command, source, reason) => {
  const cwd = mkdtempSync(join(tmpdir(), 'kimi-chat-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  writeFileSync(
    join(cwd, 'wrangler.toml'),
    'name = "a"\nmain = "index.js"\ncompatibility_date = "2026-01-01"',
  );
  writeFileSync(join(cwd, 'index.js'), source);
  const args = [join(import.meta.dirname, 'main.ts'), ...command.split(' ')];
  const env = { ...process.env, CLOUDFLARE_CF_FETCH_ENABLED: 'false', WRANGLER_SEND_METRICS: 'false' };
  const ended = spawnSync(process.execPath, args, { cwd, env, encoding: 'utf8', timeout: 25_000 });
  expect(ended.error).toBeUndefined();
  expect(ended).toMatchObject({ status: 1, stderr: expect.stringContaining(reason) });
  expect(ended.stderr).not.toContain('node:internal');
});
