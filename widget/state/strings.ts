import { computed, effect, type ReadonlySignal, signal } from '@preact/signals';
import type { Host } from '../host.ts';
import en from '../locales/en/panel.ts';
import type { PanelStrings, Strings } from '../locales/en.ts';
import type { Options } from '../options.ts';

const LOCALES = import.meta.glob<Strings>(['../locales/??.ts', '!**/en.ts'], { import: 'default' });
const ENGLISH = { language: 'en', strings: en };
const ALSO_OPTIONS = ['title', 'greeting', 'placeholder', 'disclaimer'] as const;
/** The visitor can type while a translation loads. Blanks hold each line's height, and controls keep a name. */
const BLANKED = { ...en };
for (const key of [...ALSO_OPTIONS, 'subtitle', 'privacy', 'talkToPerson'] as const) BLANKED[key] = '\u200b';

const primaryOf = (tag = '') => tag.toLowerCase().split(/[-_]/)[0] ?? '';
const loaderOf = (language: string) => LOCALES[`../locales/${language}.ts`];

/** The widget's words: English, then the page's language, then the owner's own. */
export function createStrings(host: Host, options: ReadonlySignal<Options>) {
  const locale = signal(ENGLISH);

  const dispose = effect(() => {
    const chosen = options.value.language;
    const isKnown = primaryOf(chosen) === 'en' || loaderOf(primaryOf(chosen));
    if (chosen && !isKnown) host.warn(`no translation for language="${chosen}"`);
    const language = primaryOf(isKnown ? chosen : document.documentElement.lang);
    const load = loaderOf(language);
    let wanted = true;
    if (!load) locale.value = ENGLISH;
    else if (locale.peek() === ENGLISH) locale.value = { language, strings: BLANKED };
    void load?.()
      .catch(host.warn)
      .then((strings) => {
        if (wanted) locale.value = strings ? { language, strings } : ENGLISH;
      });
    return () => {
      wanted = false;
    };
  });

  const strings = computed((): PanelStrings => {
    const merged = { ...locale.value.strings };
    for (const [key, text] of Object.entries(options.value.strings ?? {})) {
      if (typeof text === 'string') merged[key as keyof PanelStrings] = text;
      void isUsable(key, text).then((usable) => usable || host.warn(`ignored "${key}" in strings`));
    }
    for (const key of ALSO_OPTIONS) merged[key] = options.value[key] ?? merged[key];
    return { ...merged, title: merged.title || locale.value.strings.title };
  });

  /** With no translation of ours in use, the owner's own strings are taken to be in the page's language. */
  const followsPage = () =>
    locale.value === ENGLISH && options.value.strings && primaryOf(options.value.language) !== 'en';

  return {
    strings,
    language: computed(() =>
      followsPage() ? options.value.language || document.documentElement.lang : locale.value.language,
    ),
    direction: computed(() => {
      if (followsPage()) return getComputedStyle(document.body).direction as 'ltr' | 'rtl';
      return locale.value.language === 'ar' ? 'rtl' : 'ltr';
    }),
    dispose,
  };
}

/** The panel lacks its features' English, so a translation, which has every key, serves as the list of them. */
async function isUsable(key: string, text: unknown): Promise<boolean> {
  if (typeof text !== 'string') return false;
  if (key in en || key === 'launcher') return true;
  const everyString = await loaderOf('es')?.().catch(() => undefined);
  return !everyString || key in everyString;
}

/** A code from a newer Worker reads as a general failure. */
export function wordError(strings: PanelStrings, code: string): string {
  return strings[code as keyof PanelStrings] ?? strings.internal;
}
