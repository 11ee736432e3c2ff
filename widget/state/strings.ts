import { computed, effect, type ReadonlySignal, signal } from '@preact/signals';
import type { ActionOutcome } from '../../shared/protocol.ts';
import type { Host } from '../host.ts';
import en, { type Strings } from '../locales/en.ts';
import type { Options } from '../options.ts';

const LOCALES = import.meta.glob<Strings>(['../locales/??.ts', '!**/en.ts'], { import: 'default' });
const ENGLISH = { language: 'en', strings: en };

/** The widget's words: English, then the page's language, then the owner's own. */
export function createStrings(host: Host, options: ReadonlySignal<Options>) {
  const locale = signal(ENGLISH);
  const loading = signal(false);

  const dispose = effect(() => {
    const chosen = options.value.language;
    const language = (chosen || document.documentElement.lang).toLowerCase().split(/[-_]/)[0] ?? '';
    const load = LOCALES[`../locales/${language}.ts`];
    if (chosen && !load && language !== 'en') host.warn(`no translation for language="${chosen}"`);
    let wanted = true;
    loading.value = Boolean(load) && locale.peek() === ENGLISH;
    if (!load) locale.value = ENGLISH;
    load?.()
      .then((strings) => {
        if (wanted) locale.value = { language, strings };
      })
      .catch(host.warn)
      .finally(() => (loading.value = false));
    return () => {
      wanted = false;
    };
  });

  const strings = computed((): Strings => {
    const merged = { ...locale.value.strings };
    for (const [key, text] of Object.entries(options.value.strings ?? {})) {
      if (key in en && typeof text === 'string') merged[key as keyof Strings] = text;
      else if (key !== 'launcher') host.warn(`ignored "${key}" in strings`);
    }
    for (const key of ['title', 'greeting', 'placeholder', 'disclaimer'] as const) {
      merged[key] = options.value[key] ?? merged[key];
    }
    return { ...merged, title: merged.title || locale.value.strings.title };
  });

  return { strings, loading, language: computed(() => locale.value.language), dispose };
}

/** A code from a newer Worker reads as a general failure. */
export function wordError(strings: Strings, code: string): string {
  return strings[code as keyof Strings] ?? strings.internal;
}

const OUTCOMES = {
  done: 'actionDone',
  declined: 'actionDeclined',
  failed: 'actionFailed',
  unknown: 'actionUnknown',
} as const;

export function wordOutcome(strings: Strings, outcome: ActionOutcome): string {
  return strings[OUTCOMES[outcome] ?? OUTCOMES.unknown];
}
