// Stands in for a browser's cache, or a page left open: it still has files that a deploy has replaced.
import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** What `npm run build` made for release 0.1, with one locale. Never edit it: add a folder. */
const FOLDER = fileURLToPath(new URL('../released-0.1', import.meta.url));
const FILES = [
  ...['widget.js', 'panel.js', 'markdown.js'],
  ...readdirSync(`${FOLDER}/chunks`).map((name) => `chunks/${name}`),
];
const HEADERS = { 'Access-Control-Allow-Origin': '*', 'Cache-Control': 'no-store' };

/** `chunks/panel-BfOUVOpe.js` is `chunks/panel`. */
const nameOf = (file) => file.replace(/-[\w-]{8}\.js$/, '');

/**
 * Serves the released files named in `kept` (all, by default) in place of the Worker's, and 404 for the
 * chunks named in `gone`. `served` and `missed` list the names that the page asked for.
 */
export async function serveReleased(page, worker, { kept = FILES.map(nameOf), gone = [] } = {}) {
  const served = [];
  const missed = [];
  const goneFiles = FILES.filter((file) => gone.includes(nameOf(file)));
  const isScript = ({ origin, pathname }) => origin === worker.url && pathname.endsWith('.js');

  await page.route(isScript, async (route) => {
    const { pathname, search } = new URL(route.request().url());
    const file = pathname.slice(1);
    if (FILES.includes(file) && kept.includes(nameOf(file))) {
      served.push(nameOf(file));
      return route.fulfill({ path: `${FOLDER}/${file}`, headers: HEADERS, contentType: 'text/javascript' });
    }
    if (goneFiles.includes(file) && !search) {
      missed.push(nameOf(file));
      return route.fulfill({ status: 404, headers: HEADERS });
    }
    // A chunk that has not changed since the release has the same hash today, so it needs another address.
    const response = await route.fetch();
    let body = await response.text();
    for (const goneFile of goneFiles) body = body.replaceAll(goneFile, `${goneFile}?today`);
    return route.fulfill({ response, body });
  });
  return { served, missed, stop: () => page.unroute(isScript) };
}
