import { cloudflareTest } from '@cloudflare/vitest-plugin';
import { defineConfig } from 'vitest/config';

const shared = {
  globalSetup: 'demo/stand-in/global-setup.ts',
  testTimeout: 30_000,
  silent: 'passed-only',
} as const;

export default defineConfig({
  test: {
    projects: [
      {
        plugins: [cloudflareTest({ wrangler: { configPath: 'worker/testing/wrangler.toml' } })],
        test: { ...shared, name: 'workerd', include: ['worker/**/*.test.ts'] },
      },
      { test: { ...shared, name: 'node', include: ['{widget,demo,cli,docs,scripts}/**/*.test.ts'] } },
    ],
  },
});
