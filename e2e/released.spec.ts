// Browsers keep a released widget's files, and what it stored, after the Worker has moved on.
import { sign } from 'hono/jwt';
import { test as base, call, expect, holding, httpTool } from './support/fixtures.ts';
import { serveReleased } from './support/released.ts';

const IDENTITY_SECRET = 'known to the site and the Worker';

async function signIn(page, sub) {
  const jwt = await sign({ sub, exp: Math.floor(Date.now() / 1000) + 3600 }, IDENTITY_SECRET);
  await page.evaluate((value) => window.KimiChat.identify(value), jwt);
}

const test = base.extend({
  /** Opens a site whose Worker is today's. It takes the options of `serveReleased`. */
  visitReleased: ({ page, kimi, serve }, use) =>
    use(async (files) => {
      const HTTP_TOOLS = [
        httpTool('refund', await kimi.endpoint('refund', {}), { method: 'POST', confirm: true }),
        httpTool('orders', `${await kimi.endpoint('orders', {})}/{user.id}`),
      ];
      const { site, worker } = await serve({ vars: { IDENTITY_SECRET, HTTP_TOOLS } });
      const released = await serveReleased(page, worker, files);
      await page.goto(site.url);
      return released;
    }),
});

test("the whole widget of release 0.1 works with today's Worker", async ({
  page,
  kimi,
  widget,
  visitReleased,
}) => {
  const { served } = await visitReleased();
  await kimi.script(holding('text', { text: ['Half', ' and **the rest**'] }), { text: 'Another try' });
  await widget.launcher.click();
  await widget.say('Go');
  await expect(widget.answer).toHaveText('Half');
  await kimi.release('text');
  await expect(widget.answer.locator('strong')).toHaveText('the rest');
  await widget.button('Retry').click();
  await expect(widget.answers).toHaveText(['Another try']);
  await expect(widget.stop).toBeHidden();

  await kimi.script({ calls: [call('refund', { q: '7' })] }, { text: 'Refunded.' });
  await widget.ask('Refund it');
  await widget.button('Approve').click();
  await expect(widget.answer).toHaveText('Refunded.');
  await expect(widget.stop).toBeHidden();
  expect(await kimi.hits('refund')).toHaveLength(1);

  await signIn(page, 'ada');
  await kimi.script({ calls: [call('orders')] }, { text: 'No orders.' });
  await widget.ask('My orders');
  await expect(widget.answer).toHaveText('No orders.');
  expect(await kimi.hits('orders')).toMatchObject([{ path: '/ada' }]);

  await kimi.script({ error: { status: 503, retryAfter: 3600 } }, { text: 'Back' });
  await widget.ask('Once more');
  await expect(page.locator('.notice')).toContainText('not available right now');
  await widget.button('Retry').click();
  await expect(widget.answer).toHaveText('Back');
  expect(served).toEqual(['widget.js', 'chunks/panel', 'chunks/markdown']);
});

test("the launcher of release 0.1 opens today's panel, and tells it who is signed in", async ({
  page,
  kimi,
  widget,
  visitReleased,
}) => {
  const { served, missed } = await visitReleased({ kept: ['widget.js'], gone: ['chunks/panel'] });
  await signIn(page, 'ada');
  await widget.launcher.click();
  await kimi.script(
    { calls: [call('orders')] },
    { text: '**None**' },
    { calls: [call('orders')] },
    { text: 'Two' },
  );
  await widget.ask('Private');
  await expect(widget.answer.locator('strong')).toHaveText('None');

  await signIn(page, 'eve');
  await expect(widget.questions).toHaveCount(0);
  await widget.ask('Another');
  await expect(widget.answers).toHaveText(['Two']);
  expect(await kimi.hits('orders')).toMatchObject([{ path: '/ada' }, { path: '/eve' }]);

  await page.evaluate(() => window.KimiChat.identify(null));
  await expect(widget.questions).toHaveCount(0);
  await page.evaluate(() => window.KimiChat.close());
  await expect(widget.panel).toBeHidden();
  await expect(widget.launcher).toBeVisible();
  expect({ served, missed }).toEqual({ served: ['widget.js'], missed: ['chunks/panel'] });
});

test("the panel of release 0.1 draws with today's Markdown", async ({
  page,
  kimi,
  widget,
  visitReleased,
}) => {
  const kept = ['widget.js', 'chunks/panel'];
  const { served, missed } = await visitReleased({ kept, gone: ['chunks/markdown'] });
  await kimi.script(
    { text: 'One **moment**.\n\n```\norder 7\n```', calls: [call('refund', { q: '7' })] },
    { text: 'Refunded.' },
  );
  await widget.launcher.click();
  await widget.ask('Refund it');
  await expect(widget.answer.locator('strong')).toHaveText('moment');
  await expect(widget.answer.locator('pre')).toHaveText('order 7');
  await expect(widget.answer.locator('pre')).toHaveCSS('overflow-x', 'auto');

  const card = page.locator('.card');
  await expect(card).toHaveCSS('display', 'grid');
  await expect(card).toHaveCSS('border-top-width', '1px');
  await expect(widget.button('Approve')).not.toHaveCSS('background-color', 'rgba(0, 0, 0, 0)');
  await widget.button('Approve').click();
  await expect(widget.answer).toContainText('Refunded.');
  expect({ served, missed }).toEqual({ served: kept, missed: ['chunks/markdown'] });
});

for (const [kind, user] of [['an anonymous'], ['a signed-in', 'ada']]) {
  test(`${kind} conversation and a draft that release 0.1 stored open in today's widget`, async ({
    page,
    kimi,
    widget,
    visitReleased,
  }) => {
    const released = await visitReleased();
    if (user) await signIn(page, user);
    await kimi.script({ text: 'First' }, { text: 'Second' });
    await widget.ask('One');
    await expect(widget.answer).toHaveText('First');
    await widget.input.fill('Half a thought');
    expect(released.served).toContain('chunks/panel');

    await released.stop();
    await page.reload();
    await expect(widget.panel).toBeVisible();
    if (user) {
      // A widget that took the conversation for an anonymous one would be refused by now, and forget it.
      await page.waitForLoadState('networkidle');
      await expect(widget.questions).toHaveCount(0);
      await signIn(page, user);
    }
    await expect(widget.answers).toHaveText(['First']);
    await expect(widget.input).toHaveValue('Half a thought');
    await widget.input.press('Enter');
    await expect(widget.questions).toHaveText(['One', 'Half a thought']);
    await expect(widget.answers).toHaveText(['First', 'Second']);
  });
}
