import { Validator } from '@cfworker/json-schema';
import { MAX_RESULT_BYTES } from '../agent/limits.ts';
import { createTool, type Tool, type ToolContext } from '../agent/tool.ts';
import type { HttpToolSetting } from '../config/http-tools.ts';
import { SettingError } from '../config/problem.ts';
import type { Env } from '../config/settings.ts';
import { isRecord } from '../is-record.ts';
import { asText, UrlTemplate, USER_ID } from './url-template.ts';

type Args = Record<string, unknown>;

/** `${NAME}` names a secret, and `{user.id}` the signed-in visitor. */
const HEADER_VARIABLE = /\$\{\s*(\w+)\s*\}|\{\s*user\.id\s*\}/g;
/** What else looks like a variable. It would be sent as it stands. */
const MISTAKEN_VARIABLE = /\$?\{\s*[\w.]+\s*\}|\$[A-Z][A-Z_\d]{2,}|\$$/;
const ROOT_KEYWORDS =
  /^(\$\w+|type|title|description|required|definitions|examples|if|then|else|not|\w+Of|dependent\w+|\w*[pP]roperties)$/;

/** A tool from `HTTP_TOOLS`. Throws, with the fix, if the declaration cannot work. */
export function httpTool(setting: HttpToolSetting, env: Env): Tool {
  const { method, parameters } = setting;
  const template = new UrlTemplate(setting.url);
  const properties = isRecord(parameters.properties) ? parameters.properties : {};
  const inUrl = template.placeholders.filter((name) => name !== USER_ID);
  checkArgumentNames(setting, template, Object.keys(properties));
  headersFor(setting, env, '');

  const required = [...new Set([parameters.required ?? [], inUrl].flat())];
  const schema = { type: 'object', ...parameters, properties, required, additionalProperties: false };
  // The validator marks the schema that it is given.
  const validator = new Validator(structuredClone(schema) as object, '2020-12', false);
  const namesUser = [setting.url, ...Object.values(setting.headers)].some((text) =>
    /\{\s*user\.id\s*\}/.test(text),
  );

  async function run(args: Args, { user, fetch }: ToolContext): Promise<string> {
    const url = template.fill(args, user);
    const rest = Object.entries(args).filter(([name]) => !inUrl.includes(name));
    const headers = headersFor(setting, env, user?.id ?? '');
    let body: string | undefined;
    if (method === 'GET') {
      url.search = [url.search.slice(1), queryFrom(rest)].filter(Boolean).join('&');
    } else {
      body = JSON.stringify(Object.fromEntries(rest));
      if (!headers.has('Content-Type')) headers.set('Content-Type', 'application/json');
    }
    // A redirect could carry the owner's secret headers to another host.
    const response = await fetch(url, { method, headers, body, redirect: 'manual' });
    // The status has said how it went, even if the body then breaks off.
    const text = await readStart(response).catch((error) => {
      if (method === 'GET' || !response.ok) throw error;
      return `HTTP ${response.status}. The request succeeded, but its response was cut off.`;
    });
    if (response.ok) return text;
    const detail = response.status < 400 ? 'Redirects are not followed.' : text;
    throw new Error(`HTTP ${response.status}. ${detail}`);
  }

  return createTool<Args>(
    { ...setting, run, repeatable: method === 'GET', signIn: setting.signIn || namesUser },
    {
      schema: () => schema,
      validate(input) {
        if (!isRecord(input)) throw new Error('They must be a JSON object.');
        const undeclared = Object.keys(input).filter((name) => !Object.hasOwn(properties, name));
        if (undeclared.length > 0) throw new Error(`This tool has no argument "${undeclared.join('", "')}".`);
        const { valid, errors } = validator.validate(input);
        if (!valid)
          throw new Error(errors.map((fault) => `${fault.instanceLocation}: ${fault.error}`).join(' '));
        return input;
      },
    },
  );
}

function checkArgumentNames(
  { parameters }: HttpToolSetting,
  template: UrlTemplate,
  declared: string[],
): void {
  const hasStrayKeys = Object.keys(parameters).some((key) => !ROOT_KEYWORDS.test(key));
  if (hasStrayKeys || !isRecord(parameters.properties ?? {})) {
    throw new Error('Its parameters must be a JSON Schema, with a table of arguments under "properties".');
  }
  if (declared.includes(USER_ID))
    throw new SettingError(`"${USER_ID}" comes from sign-in.`, 'Remove it from parameters.');
  for (const name of template.placeholders) {
    if (name !== USER_ID && !declared.includes(name)) {
      throw new SettingError(`Its url has {${name}}.`, `Declare "${name}" under parameters.properties.`);
    }
  }
  for (const name of declared) {
    if (template.ownQuery.includes(name) && !template.placeholders.includes(name)) {
      throw new SettingError(
        `The argument "${name}" would override its url's own query.`,
        'Rename or remove one.',
      );
    }
  }
}

function headersFor(setting: HttpToolSetting, env: Env, userId: string): Headers {
  const headers = new Headers();
  for (const [name, template] of Object.entries(setting.headers)) {
    if (template.split(HEADER_VARIABLE).some((text = '') => MISTAKEN_VARIABLE.test(text))) {
      throw new Error(
        `Its header ${name} can name a secret as \${NAME} and the visitor as {user.id}, and nothing else.`,
      );
    }
    const value = template.replace(HEADER_VARIABLE, (_, secret?: string) => {
      // An id goes as it is, except for what a header cannot hold and the sign that escapes it.
      if (!secret) return userId.replace(/[^!-~]|%/gu, encodeURIComponent);
      const stored = String(env[secret] ?? '').trim();
      if (!stored) throw new SettingError(`Its header ${name} needs the secret ${secret}.`, { secret });
      return stored;
    });
    try {
      headers.set(name.trim(), value);
    } catch {
      throw new SettingError(`Its header "${name}" has a character that HTTP does not allow.`, 'Remove it.');
    }
  }
  return headers;
}

function queryFrom(args: [string, unknown][]): string {
  const pairs = args.flatMap(([name, value]) => [value ?? []].flat().map((item) => [name, asText(item)]));
  return new URLSearchParams(pairs).toString();
}

/** Stops reading once there is more than a result can hold, however much the server sends. */
async function readStart(response: Response): Promise<string> {
  let text = '';
  for await (const piece of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
    text += piece;
    if (text.length > MAX_RESULT_BYTES) break;
  }
  return text;
}
