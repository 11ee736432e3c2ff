import { expect, holding, test } from './support/fixtures.ts';
import { RICH_ANSWER } from './support/samples.ts';

const paragraphs = (count) => Array.from({ length: count }, (_, n) => `Paragraph ${n}.\n\n`).join('');
const fromEnd = (log) =>
  log.evaluate((element) => element.scrollHeight - element.scrollTop - element.clientHeight);

test('the log follows an answer until the visitor scrolls up, and a button leads back', async ({
  page,
  kimi,
  widget,
  visit,
}) => {
  await visit();
  await kimi.script(holding('text', { text: [paragraphs(40), paragraphs(40), 'The end.'] }));
  await widget.say('Go');
  await expect(widget.answer.getByText('Paragraph 39.')).toBeInViewport();
  await widget.log.hover();
  await page.mouse.wheel(0, -10_000);
  await expect(widget.questions).toBeInViewport();
  await kimi.release('text');
  await expect(widget.send).toBeVisible();
  await expect(widget.answer).toContainText('The end.');
  await expect(widget.questions).toBeInViewport();
  await widget.button('Go to the latest message').click();
  await expect.poll(() => fromEnd(widget.log)).toBeLessThan(1);
});

test('a selection in the paragraph being written stays, and so do the nodes of finished blocks', async ({
  page,
  kimi,
  widget,
  visit,
}) => {
  await visit();
  await kimi.script(
    holding('text', {
      text: ['# Title\n\n- item\n\nChosen words', ' and **more**.\n\n', paragraphs(40), 'The end.'],
    }),
  );
  await widget.say('Go');
  const growing = widget.answer.getByText('Chosen words');
  await growing.dblclick({ position: { x: 10, y: 10 } });
  const nodes = await widget.answer.evaluateHandle((box) => [...box.querySelectorAll('*')]);
  await kimi.release('text');
  await expect(widget.send).toBeVisible();
  await expect(widget.answer).toContainText('The end.');
  expect(await page.evaluate(() => String(getSelection()))).toBe('Chosen');
  await expect(growing).toBeInViewport();
  expect(await nodes.evaluate((all) => all.map((node) => node.isConnected))).toEqual([
    true,
    true,
    true,
    true,
  ]);
});

test('Markdown is drawn, links open where they should, and code and answers can be copied', async ({
  page,
  context,
  kimi,
  widget,
  visit,
}) => {
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await visit();
  const text = `${RICH_ANSWER}\n\n![leak](/leak.png) <img src="/leak.png">`;
  await kimi.script({ text, delayMs: 5 });
  await widget.ask('<b>Go</b>');
  await expect(widget.answer.locator('td')).toHaveCount(6);
  await expect(widget.answer.locator('ol ul em')).toHaveText('half a minute');
  await expect(widget.answer.getByRole('link', { name: 'the guide' })).not.toHaveAttribute('target');
  await expect(widget.answer.getByRole('link', { name: 'this study' })).toHaveAttribute('target', '_blank');
  await expect(widget.log.locator('img, b')).toHaveCount(0);
  expect(await widget.log.evaluate((log) => log.scrollWidth - log.clientWidth)).toBe(0);

  const clipboard = () => page.evaluate(() => navigator.clipboard.readText());
  await widget.button('Copy').first().click();
  await expect.poll(clipboard).toMatch(/^const water .* strength$/);
  await widget.button('Copy').last().click();
  await expect.poll(clipboard).toBe(text);
});

test('a long wait changes its words, and shows a clock', async ({ page, kimi, widget, visit }) => {
  await page.clock.install();
  await visit();
  await kimi.script(holding('reasoning', {}));
  await widget.say('Go');
  await kimi.held('reasoning');
  await page.clock.runFor(10_000);
  await expect(widget.log).toContainText(/Still thinking…0:1\d/);
  await page.clock.runFor(20_000);
  await expect(widget.log).toContainText(/Taking the time to get this right…0:3\d/);
});
