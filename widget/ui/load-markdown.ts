import { signal } from '@preact/signals';

type Markdown = typeof import('../markdown/markdown.ts');

/** `null` if it could not be loaded: answers are then plain text. */
export const markdown = signal<Markdown | null>();
let loading = false;

export async function loadMarkdown(): Promise<void> {
  if (loading || markdown.peek()) return;
  loading = true;
  // A deploy removes the hashed file, and `markdown.js` leads to the new one.
  const latest = `../markdown.js?${Date.now()}`;
  markdown.value = await import('../markdown/markdown.ts')
    .catch((): Promise<Markdown> => import(/* @vite-ignore */ latest))
    .catch(() => null);
  loading = false;
}
