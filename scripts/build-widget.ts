// Builds dist/public, the Worker's static assets, and fails if the widget has grown past its budgets.
import { cp, rm, writeFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { build, type Plugin, type Rolldown } from 'vite';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const OUT = `${ROOT}dist/public`;

const HEADERS = `/*
  Access-Control-Allow-Origin: *
  Cross-Origin-Resource-Policy: cross-origin
  X-Content-Type-Options: nosniff
/widget.js
  Cache-Control: public, max-age=600, stale-while-revalidate=86400
/chunks/*
  Cache-Control: public, max-age=31536000, immutable
`;

/** marked ends by building its HTML renderer, a side effect that no bundler may drop. We only lex. */
const lexerOnly: Plugin = {
  name: 'marked-lexer-only',
  transform: {
    filter: { id: /marked\.esm\.js$/ },
    handler(code) {
      const wanted = code.match(/[\w$]+ as (Lexer|Tokenizer)\b/g);
      return code.replace(
        /^(.*)var [\w$]+=new [\w$]+;function .*/s,
        (_, kept) => `${kept}export{${wanted}};`,
      );
    },
  },
};

async function bundle(entry: string, format: 'es' | 'iife', entryFileNames: string, define = {}) {
  const chunkFileNames = 'chunks/[name]-[hash].js';
  const result = await build({
    root: `${ROOT}widget`,
    configFile: false,
    logLevel: 'warn',
    define,
    plugins: [lexerOnly],
    // Plain calls to `h` are smaller than the automatic runtime.
    oxc: {
      jsx: { runtime: 'classic', pragma: 'h', pragmaFrag: 'Fragment' },
    },
    build: {
      outDir: OUT,
      emptyOutDir: false,
      // The first versions with relative colours and light-dark(), from which the palette is made.
      target: ['chrome123', 'firefox128', 'safari18'],
      lib: { entry, formats: [format], name: 'unused' },
      rolldownOptions: {
        transform: { inject: { h: ['preact', 'h'], Fragment: ['preact', 'Fragment'] } },
        output: { entryFileNames, chunkFileNames, minify: true },
      },
    },
  });
  const [{ output }] = result as [Rolldown.RolldownOutput];
  return output.filter((file) => file.type === 'chunk');
}

await rm(OUT, { recursive: true, force: true });
const chunks = await bundle('panel.tsx', 'es', 'chunks/[name]-[hash].js');
const panel = chunks.find(({ isEntry }) => isEntry);
const markdown = chunks.find(({ name }) => name === 'markdown');
if (!panel || !markdown || chunks.some(({ imports }) => imports.length > 0)) {
  throw new Error('The panel and Markdown must be one chunk each, so that either works with a newer other.');
}
// A classic script, so that a plain <script> tag can load it.
const loader = await bundle('loader.ts', 'iife', 'widget.js', { PANEL_FILE: JSON.stringify(panel.fileName) });

await cp(`${ROOT}worker/admin/public`, OUT, { recursive: true });
await writeFile(`${OUT}/_headers`, HEADERS);
// For pages that were opened before a deploy, and ask for hashes that are gone.
await writeFile(`${OUT}/panel.js`, `export * from './${panel.fileName}';\n`);
await writeFile(`${OUT}/markdown.js`, `export * from './${markdown.fileName}';\n`);

const budgets = [
  { name: 'widget.js', files: loader, limit: 3500 },
  { name: 'with the panel', files: [...loader, panel], limit: 28_000 },
  { name: 'with Markdown', files: [...loader, panel, markdown], limit: 48_000 },
];
for (const { name, files, limit } of budgets) {
  const bytes = files.reduce((sum, { code }) => sum + gzipSync(code).length, 0);
  console.log(`${name}: ${bytes} of ${limit} bytes, gzip${bytes > limit ? ' - OVER BUDGET' : ''}`);
  if (bytes > limit) process.exitCode = 1;
}
