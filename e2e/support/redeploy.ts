import type { Page } from '@playwright/test';

/** From here on every chunk has another address, as after a deploy. */
export async function redeploy(page: Page): Promise<void> {
  await page.route(/\.js(\?|$)/, async (route) => {
    const url = route.request().url();
    if (url.includes('/chunks/') && !url.includes('/new-')) return route.fulfill({ status: 404 });
    const response = await route.fetch({ url: url.replace('/new-', '/') });
    return route.fulfill({
      response,
      body: (await response.text()).replace(/\/(?=\w+-[\w-]{8}\.js)/g, '/new-'),
    });
  });
}
