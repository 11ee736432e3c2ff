import { call, expect, holding, httpTool, test, widgetOn } from './support/fixtures.ts';

const LISTENER = `<script>
  addEventListener('kimi-chat:action', ({ detail }) => (sessionStorage.heard = (sessionStorage.heard ?? '') + JSON.stringify(detail)));
</script>`;
const heardIn = (page) => page.evaluate(() => sessionStorage.heard);

test('an action reaches the tab that asked, once, even if that reloads first', async ({
  context,
  page,
  kimi,
  widget,
  visit,
}) => {
  const url = await kimi.endpoint('stock', { body: 'A private reply' });
  const { site } = await visit({
    head: LISTENER,
    vars: { HTTP_TOOLS: [httpTool('add', url, { emit: 'added' })] },
  });
  await kimi.script({ calls: [call('add', { q: 'decaf' })] }, holding('text', { text: ['Added', '.'] }));
  await widget.say('Add the decaf');
  await kimi.held('text');
  const other = await context.newPage();
  await other.goto(site.url);
  await widgetOn(other).launcher.click();
  await expect(widgetOn(other).stop).toBeVisible();
  await page.reload();
  await kimi.release('text');

  const once = '{"name":"added","data":{"q":"decaf"}}';
  await expect.poll(() => heardIn(page)).toBe(once);
  await page.reload();
  for (const tab of [page, other]) await expect(widgetOn(tab).answer).toHaveText('Added.');
  expect([await heardIn(page), await heardIn(other)]).toEqual([once, undefined]);
});

test("the page's context goes with each message until sign-out, and a bad one stops none", async ({
  page,
  kimi,
  widget,
  visit,
  consoleLines,
}) => {
  await visit();
  await kimi.script({ text: 'One.' }, { text: 'Two.' }, { text: 'Three.' });
  async function contextSentWith(text) {
    const [request] = await Promise.all([page.waitForRequest('**/api/messages'), widget.ask(text)]);
    return request.postDataJSON().context;
  }

  // As a page does that names its visitor, here nobody, on every load.
  await page.evaluate(() => window.KimiChatQueue.push(['context', { cart: ['decaf'] }], ['identify', null]));
  expect(await contextSentWith('One?')).toEqual({ cart: ['decaf'] });
  await page.evaluate(() => window.KimiChat.context({ cart: 'x'.repeat(4000) }));
  expect(await contextSentWith('Two?')).toBeUndefined();
  expect(consoleLines.join()).toContain('ignored context');

  await page.evaluate(() => {
    window.KimiChat.identify(`e30.${btoa('{"sub":"ana"}')}.x`);
    window.KimiChat.context({ plan: 'pro' });
    window.KimiChat.identify(null);
  });
  expect(await contextSentWith('Three?')).toBeUndefined();
});
