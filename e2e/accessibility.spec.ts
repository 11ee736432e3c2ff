import { call, expect, expectAccessible, holding, httpTool, PHONE, test } from './support/fixtures.ts';
import { RICH_ANSWER } from './support/samples.ts';

const VIEWS = {
  light: { colorScheme: 'light' },
  dark: { colorScheme: 'dark' },
  phone: PHONE,
  'forced colours': { forcedColors: 'active', colorScheme: 'dark' },
  '200% zoom': { viewport: { width: 640, height: 360 }, deviceScaleFactor: 2 },
};

for (const [name, view] of Object.entries(VIEWS)) {
  test.describe(name, () => {
    test.use({ ...view, reducedMotion: 'reduce' });

    test('no state has an axe violation, or hides the input', async ({ page, kimi, widget, visit }, info) => {
      const vars = {
        ADMIN_TOKEN: 'a token that is long enough',
        HANDOFF_WEBHOOK_URL: await kimi.endpoint('hook', {}),
        HTTP_TOOLS: [
          httpTool('cancel', await kimi.endpoint('cancel', {}), {
            confirm: true,
            label: 'Cancel this order',
          }),
        ],
      };
      await visit({
        vars,
        tag: 'data-suggestions="How do I brew?|Where is my order?" data-privacy-url="/privacy"',
      });
      async function check(state, shown) {
        await expect(shown).toBeVisible();
        await expectAccessible(page);
        if (await widget.panel.isVisible()) await expect(widget.input).toBeInViewport({ ratio: 1 });
        await page.screenshot({ path: info.outputPath(`${state}.png`) });
      }
      await kimi.script(
        holding('reasoning', { text: RICH_ANSWER }),
        { text: 'I can do that.', calls: [call('cancel', { q: '1057' })] },
        { error: { status: 429, type: 'exceeded_current_quota_error' } },
      );

      await check('closed', widget.launcher);
      await widget.launcher.click();
      await check('welcome', widget.button('How do I brew?'));
      await widget.button('How do I brew?').click();
      await check('thinking', widget.log.getByText(/thinking…/i));
      await widget.button('Close').click();
      await kimi.release('reasoning');
      await check('unread', page.getByTitle('New answer'));
      await widget.launcher.click();
      await check('answer', widget.answer.locator('table'));
      await widget.button('Not helpful').click();
      await check('comment', page.getByPlaceholder('Add a comment'));
      await widget.ask('Cancel my order');
      await check('confirmation', widget.button('Approve'));
      await widget.button('Decline').click();
      await check('failure', page.getByLabel('Your e-mail address'));
      if (await widget.button('Enlarge').isVisible()) {
        await widget.button('Enlarge').click();
        await check('enlarged', widget.button('Shrink'));
      }
      await page
        .locator('kimi-chat')
        .evaluate((chat) => Object.assign(chat.dataset, { language: 'ar', mode: 'inline' }));
      await expect(widget.button('محادثة جديدة')).toBeVisible();
      await widget.input.scrollIntoViewIfNeeded();
      await check('inline-arabic', widget.button('محادثة جديدة'));
    });
  });
}

test('a keyboard reaches everything, and Escape gives the focus back', async ({ page, widget, visit }) => {
  await visit({ tag: 'data-trigger=".ask"', body: '<button class="ask"><b>Ask</b></button>' });
  await expect(widget.launcher).toBeVisible();
  for (const opener of [page.locator('.ask'), widget.launcher]) {
    await page.keyboard.press('Tab');
    await page.keyboard.press('Enter');
    await expect(widget.input).toBeFocused();
    await expect(widget.launcher).toHaveAttribute('aria-expanded', 'true');
    await page.keyboard.press('Escape');
    await expect(opener).toBeFocused();
  }

  await widget.ask('Go');
  const backwards = ['Retry', 'Copy', widget.log, 'Close', 'Enlarge', 'New conversation'];
  for (const stop of backwards) {
    await page.keyboard.press('Shift+Tab');
    await expect(typeof stop === 'string' ? widget.button(stop) : stop).toBeFocused();
  }
  await page.keyboard.press('Enter');
  await expect(widget.input).toBeFocused();
});

test('each answer is announced once, whole, and history is not', async ({ page, kimi, widget, visit }) => {
  await visit();
  await widget.ask('Before');
  await page.reload();
  await expect(widget.answer).toHaveText('Here is an answer.');
  const region = page.locator('[aria-live="polite"]');
  await expect(region).toBeEmpty();
  const said = await region.evaluateHandle((element) => {
    const texts = [];
    const observer = new MutationObserver(() => element.textContent && texts.push(element.textContent));
    observer.observe(element, { subtree: true, characterData: true, childList: true });
    return texts;
  });
  await kimi.script({ text: 'A **slow** answer, in [words](/x).', delayMs: 60 });
  await widget.ask('Go');
  await expect(region).toBeEmpty();
  expect(await said.jsonValue()).toEqual(['Thinking…', 'A slow answer, in words.']);
  await expect(widget.log).toHaveAttribute('aria-live', 'off');
});

test('nothing moves for a visitor who prefers reduced motion', async ({ page, kimi, widget, visit }) => {
  await visit();
  await kimi.script(holding('reasoning', {}));
  await widget.say('Go');
  const animations = () => widget.panel.evaluate((panel) => panel.getRootNode().getAnimations().length);
  await expect.poll(animations).toBeGreaterThan(0);
  await page.emulateMedia({ reducedMotion: 'reduce' });
  await expect.poll(animations).toBe(0);
});
