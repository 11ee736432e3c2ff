import { defineConfig } from '@playwright/test';

export default defineConfig({
  testDir: 'e2e',
  globalSetup: './e2e/support/global-setup.ts',
  reporter: 'dot',
  forbidOnly: true,
  workers: 2,
  timeout: 60_000,
  expect: { timeout: 15_000 },
  projects: [
    { name: 'product', testIgnore: 'demo.spec.ts', teardown: 'demo' },
    // After the rest, because starting the demo builds the widget again, under their feet.
    { name: 'demo', testMatch: 'demo.spec.ts' },
  ],
  use: { launchOptions: { executablePath: process.env.CHROMIUM_PATH } },
});
