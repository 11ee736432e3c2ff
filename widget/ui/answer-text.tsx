import { effect } from '@preact/signals';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { MarkdownView } from '../markdown/markdown.ts';
import { useChat, useStrings } from './context.ts';
import { COPIED_MS, copyText } from './copy-text.ts';
import { loadMarkdown, markdown } from './load-markdown.ts';

/** Preact owns the box, and the Markdown view what is in it: a delta renders no component. */
export function AnswerText({ text, running }: { text: string; running: boolean }) {
  const { liveText } = useChat().conversation;
  const { copy, copied } = useStrings();
  const box = useRef<HTMLDivElement>(null);
  const view = useRef<MarkdownView>(undefined);
  const loaded = markdown.value;

  useLayoutEffect(() => {
    if (loaded === undefined || !box.current) return;
    view.current = loaded ? loaded.createMarkdownView(box.current, copy) : plainView(box.current);
    return view.current.dispose;
  }, [loaded, copy]);

  useLayoutEffect(() => {
    void loadMarkdown();
    return effect(() => view.current?.show(running ? liveText.value : text, !running));
  }, [loaded, copy, text, running, liveText]);

  async function copyCode({ target }: MouseEvent) {
    const button = (target as Element).closest('.copy-code');
    const code = button?.closest('.code')?.querySelector('pre')?.textContent;
    if (!button?.firstChild || !code || !(await copyText(code))) return;
    const label = button.firstChild;
    label.nodeValue = copied;
    setTimeout(() => (label.nodeValue = copy), COPIED_MS);
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions lint/a11y/useKeyWithClickEvents: the clicks are its buttons'.
    <div
      ref={box}
      class={loaded ? 'prose' : 'prose plain'}
      part="message assistant"
      dir="auto"
      onClick={copyCode}
    />
  );
}

function plainView(box: HTMLElement): MarkdownView {
  return { show: (text) => box.replaceChildren(text), dispose() {} };
}
