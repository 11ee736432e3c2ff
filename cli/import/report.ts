import type { Declaration } from './declare.ts';
import type { Options } from './options.ts';
import { secretsIn } from './secrets.ts';
import type { Selection } from './select.ts';
import { oneLine } from './text.ts';

const MAX_NAME_COLUMN = 44;

export function skippedLines({ skipped }: Selection): string[] {
  return skipped.map(({ name, reason }) => `Skipped ${name}: ${oneLine(reason, 300)}`);
}

export function listing(selection: Selection): string[] {
  const tools = selection.chosen.map(({ tool }) => tool);
  const width = Math.min(Math.max(...tools.map(({ name }) => name.length)), MAX_NAME_COLUMN);
  const rows = tools.map(({ name, confirm, label, description }) =>
    [name.padEnd(width), confirm ? 'confirm' : 'read   ', oneLine(label ?? description, 80)].join('  '),
  );
  const next = 'To write a module, add --only A,B or --all, and --out FILE.';
  return [...rows, ...skippedLines(selection), '', `Found ${counts(selection)}. ${next}`];
}

export function summary(selection: Selection, options: Options): string[] {
  const tools = selection.chosen.map(({ tool }) => tool);
  const origins = new Set(tools.map(({ server }) => new URL(server).origin));
  const fixed = [...options.fixed].map(([name, { user }]) => {
    const count = tools.filter(({ fixedNames }) => fixedNames.includes(name)).length;
    return `${name} is ${user ? `the signed-in visitor's ${user}` : 'fixed'} in ${count} of ${tools.length}.`;
  });
  const secrets = [...new Set(tools.flatMap(secretsOf))];
  return [
    `Wrote ${options.out}: ${counts(selection)}. Calls go to ${[...origins].join(' and ')}.`,
    ...(selection.deferred ? ['They are deferred: the model finds them with search_tools.'] : []),
    ...fixed,
    '',
    'Next:',
    '  Read the module. Any visitor can use these tools, unless you bind an argument or add signIn.',
    '  Import its default export in your entry file, and add that list to createChat({ tools }).',
    ...secrets.map((name) => `  Put ${name} in .dev.vars, and run: npx wrangler secret put ${name}`),
  ];
}

function counts({ chosen, skipped }: Selection): string {
  const asking = chosen.filter(({ tool }) => tool.confirm).length;
  const tools = `${chosen.length} ${chosen.length === 1 ? 'tool' : 'tools'}`;
  return `${tools} (${chosen.length - asking} to run at once, ${asking} to confirm), ${skipped.length} skipped`;
}

function secretsOf({ url, headers = {}, send = {} }: Declaration): string[] {
  const fields = Object.values(send);
  const texts = [url, ...Object.values(headers)];
  const needsUser = fields.some(({ user }) => user) || texts.some((text) => text.includes('{user.'));
  return [
    ...secretsIn(texts),
    ...fields.flatMap(({ secret }) => secret ?? []),
    ...(needsUser ? ['IDENTITY_SECRET'] : []),
  ];
}
