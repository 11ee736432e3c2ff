import { warn } from './warn.ts';

// A reader returns `undefined`, or throws, when it cannot use a value.
const text = (value: string) => value;
const address = (value: string) =>
  value ? new URL(value.replace(/^www\./i, 'https://$&'), location.href).href : undefined;
const flag = (value: string) =>
  /^(|true|yes|on|1|open|hide-launcher)$/i.test(value) ||
  (/^(false|no|off|0)$/i.test(value) ? false : undefined);
const css = (property: string, value: string) => (CSS.supports(property, value) ? value : undefined);
const length = (value: string) => css('text-indent', value.replace(/(\d) ?(px)?$/i, '$1px'));
const oneOf =
  <const Choice extends string>(...choices: Choice[]) =>
  (value: string) =>
    choices.find((choice) => fold(choice) === fold(value));

const READERS = {
  endpoint: (value: string) => address(value.replace(/^[\w-]+\./, 'https://$&')),
  title: text,
  greeting: text,
  placeholder: text,
  suggestions: (value: string): unknown[] =>
    /^\[\s*["'\]]/.test(value) ? JSON.parse(value) : value.split('|'),
  // A `#` cannot be written in the script's address.
  color: (value: string) => css('color', value) ?? css('color', `#${value}`),
  logo: address,
  theme: oneOf('auto', 'light', 'dark'),
  position: oneOf('bottom-right', 'bottom-left'),
  offsetX: length,
  offsetY: length,
  zIndex: (value: string) => css('z-index', value),
  mode: oneOf('bubble', 'inline'),
  open: flag,
  hideLauncher: flag,
  trigger(value: string) {
    document.querySelector(value);
    return value;
  },
  language: text,
  strings: (value: string): Record<string, unknown> => ({ ...JSON.parse(value) }),
  disclaimer: text,
  privacyUrl: address,
  storage: oneOf('local', 'session', 'none'),
};

type Name = keyof typeof READERS;
export const OPTION_NAMES = Object.keys(READERS) as Name[];
export type Options = { [Key in Name]?: ReturnType<(typeof READERS)[Key]> };

/** Put there by HTML itself, or by WordPress, Next.js, Vue, Astro or Cloudflare. */
const NOT_OURS =
  /^(id|class|style|slot|hidden|role|dir|lang|aria-.*|v|ver|data-(nscript|cfasync|testid|(v|astro|turbo)-.*))$/;

function fold(name: string): string {
  return name.toLowerCase().replace(/^data-|[-_ ]/g, '');
}

/** The script's query, then its attributes, then the element's: a later one wins. */
export function readOptions(script: HTMLScriptElement, element: Element): Options {
  const attributesOf = ({ attributes }: Element) =>
    [...attributes].map(({ name, value }) => [name, value] as const);
  const given = [
    ...new URL(script.src).searchParams,
    ...attributesOf(script).filter(([name]) => name.startsWith('data-')),
    ...attributesOf(element),
  ];
  const options: Partial<Record<Name, unknown>> = { endpoint: new URL(script.src).origin };
  for (const [typed, value] of given) {
    const name = OPTION_NAMES.find((known) => fold(known) === fold(typed));
    if (name) options[name] = read(name, typed, value.trim()) ?? options[name];
    else if (!NOT_OURS.test(typed)) warn(`unknown option ${typed}`);
  }
  return options as Options;
}

function read(name: Name, typed: string, value: string): unknown {
  try {
    const parsed = READERS[name](value);
    if (parsed !== undefined) return parsed;
  } catch {
    // Reported below, like any other wrong value.
  }
  if (value) warn(`ignored ${typed}="${value}"`);
}
