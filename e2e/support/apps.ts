import { build } from 'vite';

/** Bundles one of e2e/apps with its real libraries, and returns the tag that loads it in `page`. */
export async function appTag(page, name) {
  const [{ output }] = await build({
    configFile: false,
    logLevel: 'error',
    define: { 'process.env.NODE_ENV': '"production"' },
    build: {
      write: false,
      minify: false,
      lib: { entry: `e2e/apps/${name}.js`, formats: ['iife'], name: 'app' },
    },
  });
  await page.route('**/app.js', (route) =>
    route.fulfill({ contentType: 'text/javascript; charset=utf-8', body: output[0].code }),
  );
  return '<script src="/app.js" defer></script>';
}
