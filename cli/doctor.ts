import { mkdir, writeFile } from 'node:fs/promises';
import { extname, join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { unstable_readConfig, unstable_startWorker } from 'wrangler';
import type { Finding } from '../worker/doctor/finding.ts';

const ENTRY = resolve('.wrangler', 'doctor', 'entry.js');
/** These win over .dev.vars, so that a key need not be saved to be checked. */
const FROM_SHELL = ['MOONSHOT_API_KEY', 'MOONSHOT_BASE_URL'];
const COLUMNS = { '': 4, check: 28, tool_choice: 11, calls: 12, status: 6, 'tokens in (cached) / out': 0 };

/** Runs the checks in workerd, around the owner's own entry file. Resolves to whether all of them passed. */
export async function doctor(): Promise<boolean> {
  const { main } = unstable_readConfig({});
  if (!main) {
    console.error('There is no wrangler.toml here. Run: npx --no kimi-chat init');
    return false;
  }
  await writeEntry(main);
  const given = FROM_SHELL.flatMap((name) =>
    process.env[name] ? [[name, { type: 'secret_text', value: process.env[name] }]] : [],
  );
  const worker = await unstable_startWorker({
    entrypoint: ENTRY,
    bindings: Object.fromEntries(given),
    dev: {
      server: { hostname: '127.0.0.1', port: 0 },
      inspector: false,
      persist: false,
      watch: false,
      logLevel: 'error',
    },
  });
  try {
    return await report(await fetch(await worker.url));
  } finally {
    await worker.dispose();
  }
}

async function writeEntry(main: string): Promise<void> {
  // TypeScript in the repository, and JavaScript in the package.
  const checks = join(
    import.meta.dirname,
    '..',
    'worker',
    'doctor',
    `worker${extname(import.meta.filename)}`,
  );
  const source = `import { Conversation } from ${JSON.stringify(main)};
import { createDoctor } from ${JSON.stringify(checks)};
export * from ${JSON.stringify(main)};
export default createDoctor(Conversation.setupFor);`;
  await mkdir(join(ENTRY, '..'), { recursive: true });
  await writeFile(ENTRY, source);
}

async function report({ ok, body }: Response): Promise<boolean> {
  if (!ok || !body) throw new Error('The Worker did not start. Run: npx wrangler dev');
  const problems = new Set<string>();
  const warnings = new Set<string>();
  printRow(Object.keys(COLUMNS));
  for await (const line of createInterface(Readable.fromWeb(body))) {
    const { name, toolChoice, calls, status, usage, problem, warning }: Finding = JSON.parse(line);
    const tokens = usage && `${usage.prompt} (${usage.cached}) / ${usage.completion}`;
    printRow([problem ? 'FAIL' : warning ? 'warn' : 'ok', name, toolChoice, calls?.join(), status, tokens]);
    if (problem) problems.add(`${name}: ${problem}`);
    if (warning) warnings.add(`Warning: ${warning}`);
  }
  const verdict = problems.size > 0 ? problems : ['Every check passed.'];
  console.log(['', ...warnings, ...verdict].join('\n'));
  return problems.size === 0;
}

function printRow(cells: unknown[]): void {
  const widths = Object.values(COLUMNS);
  console.log(
    cells.map((cell, column) => String(cell || (column ? '-' : '')).padEnd(widths[column] ?? 0)).join('  '),
  );
}
