import { call, expect, expectAccessible, holding, httpTool, test } from './support/fixtures.ts';

async function withCancel(kimi, ...responses) {
  const url = await kimi.endpoint('cancel', ...responses);
  return {
    HTTP_TOOLS: [httpTool('cancel', url, { method: 'POST', confirm: true, label: 'Cancel this order' })],
  };
}

test('each action keeps its line, whatever becomes of the answer', async ({
  kimi,
  visit,
  widget,
  page,
}, info) => {
  await visit({ vars: await withCancel(kimi, { body: 'Cancelled.' }, { status: 504 }) });
  const cancel = (q) => ({ calls: [call('cancel', { q })] });
  await kimi.script(cancel('1'), holding('reasoning'), cancel('2'), { error: { status: 401 } }, cancel('3'));
  const lines = page.locator('.action-lines li');

  await widget.ask('Cancel order 1');
  await widget.button('Approve').click();
  await kimi.held('reasoning');
  await expect(lines).toHaveText(['Done Cancel this order · q: 1']);
  await widget.stop.click();
  await expect(widget.stop).toBeHidden();
  await widget.ask('And order 2');
  await widget.button('Approve').click();
  await expect(widget.notice).toBeVisible();
  await widget.ask('And order 3');
  await widget.ask('yes please');

  const expected = [/^Done .* 1$/, /^Not confirmed: .* 2$/, /^Not done .* 3$/];
  await expect(lines).toHaveText(expected);
  await page.reload();
  await expect(lines).toHaveText(expected);
  await expectAccessible(page);
  await page.screenshot({ path: info.outputPath('actions.png') });
});

test('a visitor is told of a silent model, and offered the form', async ({ kimi, visit, widget }, info) => {
  await visit({
    vars: { MODEL_IDLE_TIMEOUT_SECONDS: 6, HANDOFF_WEBHOOK_URL: await kimi.endpoint('hook', {}) },
  });
  await kimi.script(holding('text', { text: 'Half a sentence' }));
  await widget.say('Hello');
  await expect(widget.log).toContainText('The assistant is slow to respond');
  await expect(widget.panel.getByLabel('Your e-mail address')).toBeVisible();
  await widget.panel.screenshot({ path: info.outputPath('silent.png') });
  await kimi.release('text');
  await expect(widget.stop).toBeHidden();
  await expect(widget.log).not.toContainText('slow to respond');
});

test('a Retry that fails says so, and leaves the answer', async ({ kimi, visit, widget }) => {
  await visit();
  await kimi.script({ text: 'A good answer.' }, { error: { status: 503, retryAfter: 3600 } });
  await widget.ask('Hello');
  await widget.button('Retry').click();
  await expect(widget.notice).toContainText('not available right now');
  await expect(widget.answer).toHaveText('A good answer.');
});
