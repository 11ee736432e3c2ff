import { expect, expectAccessible, holding, PHONE, test } from './support/fixtures.ts';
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

const CODE = 'const cups = brew("filter", 2).size; // a comment';
const fenced = (code) => `\`\`\`js\n${code}\n\`\`\`\n\n`;

test('code is coloured once it is finished, by a chunk that only code loads', async ({
  page,
  kimi,
  widget,
  visit,
}) => {
  const requests = [];
  page.on('request', (request) => request.url().includes('coloured-code') && requests.push(request));
  await page.emulateMedia({ reducedMotion: 'reduce' });
  await visit({
    csp: "default-src 'self'; script-src WORKER; connect-src WORKER; require-trusted-types-for 'script'",
  });
  await kimi.script(
    { text: 'Only `inline` code.' },
    holding('text', { text: [`${fenced(CODE)}Then:\n\n\`\`\`js\nlet chosen`, ' = 1;\n```'] }),
  );
  await widget.ask('Plain');
  await expect(widget.answer.locator('code')).toBeVisible();
  expect(requests).toHaveLength(0);

  await widget.say('Code');
  const [first, second] = [0, 1].map((n) => widget.answer.locator('pre').nth(n));
  await expect(first.locator('[data-token=keyword]')).toHaveText('const');
  await expect(second.locator('span')).toHaveCount(0);
  await second.dblclick({ position: { x: 60, y: 10 } });
  await kimi.release('text');
  await expect(widget.send).toBeVisible();
  await expect(second).toHaveText('let chosen = 1;');
  expect(await page.evaluate(() => String(getSelection()))).toBe('chosen');
  await widget.input.click();
  await expect(second.locator('[data-token=keyword]')).toHaveText('let');
  await expect(first).toHaveText(CODE);
  await expect(first.locator('[data-token=comment]')).toHaveCount(1);
  await expectAccessible(page);
  await widget.panel.evaluate((panel) => panel.classList.add('dark'));
  await expectAccessible(page);
});

test.describe('on a phone', () => {
  test.use(PHONE);

  test('Arabic reads in order, code stays plain without its chunk, and Stop leaves no marks', async ({
    page,
    kimi,
    widget,
    visit,
  }) => {
    await page.route('**/coloured-code-*', (route) => route.abort());
    await visit();
    const arabic = 'iPhone 15 متوفر الآن [+1 555 0100](tel:+15550100) أو `--force`';
    await kimi.script(
      holding('text', { text: [`${arabic}\n\nThank you!\n\n${fenced(CODE)}It is **very`, ' good**'] }),
    );
    await widget.say('Go');
    await expect(widget.answer).toContainText('It is very');
    await widget.stop.click();
    await expect(widget.log).toContainText('Stopped');
    await expect(widget.answer.locator('p').last()).toHaveText('It is very');
    await expect(widget.answer.locator('pre')).toHaveText(CODE);
    await expect(widget.answer.locator('pre span')).toHaveCount(0);
    await expect(widget.answer.locator('p').first()).toHaveCSS('direction', 'rtl');
    for (const text of ['+1 555 0100', '--force', 'Thank you!']) {
      const edges = await widget.answer.getByText(text).evaluate(({ firstChild }) =>
        [...firstChild.data].map((_, position) => {
          const range = new Range();
          range.setStart(firstChild, position);
          range.setEnd(firstChild, position + 1);
          return range.getBoundingClientRect().left;
        }),
      );
      expect(edges, text).toEqual(edges.toSorted((a, b) => a - b));
    }
  });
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
