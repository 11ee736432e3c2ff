// Playwright drives only its own build of WebKit. The system's speaks classic WebDriver, which is JSON over HTTP.
import { expect } from '@playwright/test';
import { freePort, startProcess } from './process.ts';

export const WEBKIT_DRIVER = '/usr/bin/WebKitWebDriver';
export const XVFB_RUN = '/usr/bin/xvfb-run';

/** WebKitGTK has no headless mode, so it gets a virtual display. */
export async function launchWebKit() {
  const port = await freePort();
  const driver = await startProcess(
    XVFB_RUN,
    ['--auto-servernum', 'sh', '-c', `echo started; exec ${WEBKIT_DRIVER} --port=${port}`],
    { ready: /started/, env: { ...process.env, WEBKIT_DISABLE_COMPOSITING_MODE: '1', GDK_BACKEND: 'x11' } },
  );

  async function request(method, path, body) {
    const response = await fetch(`http://127.0.0.1:${port}${path}`, {
      method,
      headers: { 'Content-Type': 'application/json' },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(30_000),
    });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`${path}: ${value.error} ${value.message}\n${driver.output()}`);
    return value;
  }

  try {
    await expect(() => request('GET', '/status')).toPass({ timeout: 15_000 });
    const { sessionId } = await request('POST', '/session', { capabilities: {} });
    const command = (name, body = {}) => request('POST', `/session/${sessionId}/${name}`, body);
    return {
      command,
      evaluate: (run, ...args) => command('execute/sync', { script: `return (${run})(...arguments)`, args }),
      screenshot: async () => Buffer.from(await request('GET', `/session/${sessionId}/screenshot`), 'base64'),
      close: () => request('DELETE', `/session/${sessionId}`).finally(driver.kill),
    };
  } catch (error) {
    await driver.kill();
    throw error;
  }
}
