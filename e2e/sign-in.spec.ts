// One browser, several tabs and users, with the back-forward cache on: Playwright turns it off by default.
import { sign } from 'hono/jwt';
import { call, expect, holding, httpTool, test, widgetOn } from './support/fixtures.ts';

test.use({
  launchOptions: {
    executablePath: process.env.CHROMIUM_PATH,
    ignoreDefaultArgs: ['--disable-back-forward-cache'],
  },
});

const IDENTITY_SECRET = 'known to the site and the Worker';
const jwtFor = (sub) => sign({ sub, exp: Math.floor(Date.now() / 1000) + 3600 }, IDENTITY_SECRET);

/** Each page signs in as `?user=`, by a function that never learns better. Without one it says nothing. */
async function site(visit, kimi) {
  const jwts = JSON.stringify({ ada: await jwtFor('ada'), bob: await jwtFor('bob') });
  const head = `<script>
    const user = new URLSearchParams(location.search).get('user');
    window.signIn = (name) => window.KimiChatQueue.push(['identify', name ? async () => (${jwts})[name] : null]);
    window.KimiChatQueue = [];
    if (user !== null) signIn(user);
    addEventListener('pageshow', (event) => (document.title = event.persisted ? 'restored' : 'loaded'));
  </script>`;
  const tools = [httpTool('orders', `${await kimi.endpoint('orders', {})}/{user.id}`)];
  return (await visit({ head, vars: { IDENTITY_SECRET, HTTP_TOOLS: tools } })).site.url;
}

test('a change of user where no panel has loaded reaches the other tab, and a stale tab harms nothing', async ({
  page,
  context,
  kimi,
  widget,
  visit,
}) => {
  const url = await site(visit, kimi);
  const stale = await context.newPage();
  await stale.goto(`${url}?user=`);
  await page.goto(`${url}?user=ada`);
  await widget.ask('Private');
  await widget.input.fill('A private draft');

  await widgetOn(stale).launcher.click();
  await expect(widgetOn(stale).input).toBeVisible();
  await expect(widgetOn(stale).questions).toHaveCount(0);
  await expect(widget.questions).toHaveText(['Private']);

  const other = await context.newPage();
  await other.goto(url);
  await other.waitForFunction(() => window.KimiChat);
  await other.evaluate(() => document.querySelector('kimi-chat').destroy());
  await other.evaluate(() => window.signIn('bob'));
  await expect(widget.questions).toHaveCount(0);
  await expect(widget.input).toHaveValue('');
  await kimi.script({ calls: [call('orders')] });
  await widget.ask('My orders');
  expect(await kimi.hits('orders')).toEqual([]);

  await other.evaluate(() => window.signIn('ada'));
  await expect(widget.questions).toHaveText(['Private']);
  await expect(widget.input).toHaveValue('A private draft');

  await kimi.script(holding('text'));
  await widget.send.click();
  await kimi.held('text');
  await widget.button('Close').click();
  await kimi.release('text');
  await expect(widget.launcher).toHaveAttribute('title', 'New answer');
  await other.evaluate(() => window.signIn(null));
  await expect(widget.launcher).toHaveAttribute('title', '');
});

test('a page that Back restores shows its conversation only while its user is signed in', async ({
  page,
  kimi,
  widget,
  visit,
}) => {
  const url = await site(visit, kimi);
  // Playwright loses track of a restored page, so this asks the page itself.
  const devTools = await page.context().newCDPSession(page);
  const inPage = async (expression) =>
    (await devTools.send('Runtime.evaluate', { expression, returnByValue: true }).catch(() => undefined))
      ?.result.value;
  const shown = () =>
    inPage(
      `[document.title, ...[...document.querySelector('kimi-chat').shadowRoot.querySelectorAll('[part~=user]')].map((part) => part.textContent)]`,
    );
  async function leaveAndReturn(script) {
    // A page without the widget: a message to a cached page would make Chromium discard it.
    await inPage(`location.href = '/icon.svg'`);
    await expect.poll(() => inPage('location.pathname')).toBe('/icon.svg');
    await inPage(`${script}; history.back()`);
  }

  await page.goto(`${url}?user=ada`);
  await widget.ask('Private');
  await leaveAndReturn('');
  await expect.poll(shown).toEqual(['restored', 'Private']);
  await leaveAndReturn("localStorage.setItem('kimi-chat:user', '')");
  await expect.poll(shown).toEqual(['restored']);

  await kimi.script({ calls: [call('orders')] });
  await inPage("KimiChat.send('My orders')");
  await expect.poll(kimi.requests).toHaveLength(3);
  expect(await kimi.hits('orders')).toEqual([]);
});
