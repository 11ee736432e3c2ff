// Playwright drives only its own build of Firefox. Puppeteer drives the installed one, over WebDriver BiDi.
import { existsSync } from 'node:fs';
import { launch } from 'puppeteer-core';
import { expect, holding, test } from './support/fixtures.ts';
import { RICH_ANSWER } from './support/samples.ts';

const executablePath = process.env.FIREFOX_PATH ?? '/usr/bin/firefox-esr';

test('Firefox chats under a strict CSP, and resumes after a reload', async ({ kimi, serve }, info) => {
  test.skip(!existsSync(executablePath), 'Install firefox-esr, or set FIREFOX_PATH.');
  const { site } = await serve({ csp: "default-src 'self'; script-src WORKER; connect-src WORKER" });
  await kimi.script(holding('text', { text: ['First half.', `\n\n${RICH_ANSWER}`] }));
  const browser = await launch({
    browser: 'firefox',
    executablePath,
    defaultViewport: { width: 1280, height: 800 },
  });
  try {
    const page = await browser.newPage();
    const find = (selector) => page.waitForSelector(`kimi-chat >>> ${selector}`, { visible: true });
    await page.goto(site.url);
    await (await find('[part=launcher]')).click();
    await (await find('[part=input]')).type('Hello\n');
    await find('.prose p');
    await page.reload();
    expect(await (await find('.prose p')).evaluate((element) => element.textContent)).toBe('First half.');
    await kimi.release('text');
    await find('.prose blockquote');
    const colours = await (await find('[part~=user]')).evaluate((element) => {
      const { color, backgroundColor } = getComputedStyle(element);
      return [color, backgroundColor];
    });
    expect(colours).toEqual(['lch(100 0 0)', expect.stringMatching(/^lch\(39\./)]);
    await page.screenshot({ path: info.outputPath('firefox.png') });
  } finally {
    await browser.close();
  }
});
