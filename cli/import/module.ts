import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { findPackageJSON } from 'node:module';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { Code, literal, visible } from './literal.ts';
import { shortHash } from './operation.ts';
import type { Options } from './options.ts';
import type { Chosen, Selection } from './select.ts';

const CHECKSUM = /^\/\/ Checksum, to notice your edits before replacing them: (\w+)\n/m;
const UNCHECKED = `// biome-ignore-all lint: generated
// biome-ignore-all format: generated
`;

/** Never loses the owner's edits unasked: one of them may be what ties a tool to the signed-in visitor. */
export async function writeModule(out: string, selection: Selection, options: Options): Promise<void> {
  const before = existsSync(out) ? (await readFile(out, 'utf8')).replaceAll('\r\n', '\n') : '';
  const isUntouched = CHECKSUM.exec(before)?.[1] === shortHash(before.replace(CHECKSUM, ''));
  if (before.trim() && !isUntouched && !options.force) {
    throw new Error(`${out} has changes of your own. Write to another file and compare, or add --force.`);
  }
  const text = moduleText(selection, options, clonePath(out));
  await mkdir(dirname(out), { recursive: true });
  await writeFile(
    out,
    `${text}// Checksum, to notice your edits before replacing them: ${shortHash(text)}\n`,
  );
}

/** From the module to a clone's `worker/`. Nothing where the package is installed, which ships no source. */
function clonePath(out: string): string | undefined {
  const worker = join(dirname(findPackageJSON(import.meta.url) ?? ''), 'worker');
  if (!existsSync(worker)) return undefined;
  const path = relative(dirname(resolve(out)), worker).replaceAll(sep, '/');
  return path.startsWith('..') ? path : `./${path}`.replace(/\/$/, '');
}

function moduleText({ kind, chosen, deferred }: Selection, options: Options, clone?: string): string {
  const isMcp = kind === 'mcp';
  const define = isMcp ? 'defineMcpTool' : 'defineHttpTool';
  const inPackage = isMcp ? 'kimi-chat-widget/mcp' : 'kimi-chat-widget';
  const from = clone ? `${clone}/${isMcp ? 'mcp' : 'package'}.ts` : inPackage;
  const server = chosen[0]?.tool.server ?? '';
  const shared = isMcp ? { url: server, headers: unlessEmpty(options.headers) } : server;
  const tools = chosen.map((one) => {
    const { name, description, label, parameters, confirm } = one.tool;
    const fields = {
      ...{ name, description, label },
      ...(isMcp ? mcpFields(one) : httpFields(one, server)),
      ...{ parameters, confirm: confirm || undefined, deferred: deferred || undefined },
      imported: { source: new Code('source'), id: one.id, fingerprint: one.fingerprint },
    };
    return `  ${define}(${literal(fields, '  ', Infinity)}),\n`;
  });
  const command = clone ? 'npm run import --' : 'npx --no kimi-chat import';
  return `${clone ? UNCHECKED : ''}// Visitors get exactly these tools, so read them before you commit. To bring them up to date:
//   ${command} ${visible(options.command.map(shellWord).join(' '))}
import { ${define} } from ${literal(from)};

const source = ${literal(options.source)};
const server = ${literal(shared)};

export default [
${tools.join('')}];

`;
}

function httpFields({ tool }: Chosen, server: string) {
  const { method, url, headers, send } = tool;
  return {
    method,
    url: tool.server === server ? new Code(`server + ${literal(url.slice(server.length))}`) : url,
    headers: unlessEmpty(headers),
    // An empty `send` says that an operation with no arguments for a body has no body.
    send: method === 'GET' ? unlessEmpty(send) : send,
  };
}

function mcpFields({ id, tool }: Chosen) {
  return {
    server: new Code('server'),
    tool: id === tool.name ? undefined : id,
    send: unlessEmpty(tool.send),
    repeatable: !tool.confirm || undefined,
  };
}

function unlessEmpty(table: object = {}): object | undefined {
  return Object.keys(table).length > 0 ? table : undefined;
}

function shellWord(word: string): string {
  return /^[\w./:,=@-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
