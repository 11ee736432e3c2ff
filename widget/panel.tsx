// The entry of the panel's chunk.
import { render } from 'preact';
import type { Host, Panel, PanelModule } from './host.ts';
import { createChatModel } from './state/chat.ts';
import { App } from './ui/app.tsx';
import css from './ui/styles/index.css?inline';

const sheet = new CSSStyleSheet();
sheet.replaceSync(css);

/** Tells this panel from a newer one. */
export const build = import.meta.url;

export function mount(host: Host): Panel {
  const container = host.root.appendChild(document.createElement('div'));
  container.className = 'app';
  const sheets = host.element.shadowRoot?.adoptedStyleSheets ?? [];
  const launchersSheets = sheets.length;
  const adopt = (added: CSSStyleSheet) => void (sheets.includes(added) || sheets.push(added));
  adopt(sheet);

  // These options say which conversation is on show, so a change of one starts over.
  const address = () => [host.options.endpoint, host.options.storage].join();
  let shown = address();
  let chat = start();

  let panel: Panel = {
    open: () => chat.frame.open(),
    close: () => chat.frame.close(),
    toggle: () => chat.frame.toggle(),
    send: (text) => chat.send(text),
    reset: () => chat.reset(),
    update() {
      if (shown === address()) return chat.update();
      chat.dispose();
      shown = address();
      chat = start();
    },
    destroy() {
      chat.frame.close();
      unmount();
    },
  };

  function start() {
    const created = createChatModel(host);
    const shell = { chat: created, adopt, moveToNewerPanel };
    render(<App key={shown} shell={shell} launcher={host.launcher} />, container);
    return created;
  }

  function unmount(): void {
    chat.dispose();
    render(null, container);
    container.remove();
    sheets.splice(launchersSheets);
  }

  /** The newer panel finds the conversation and the draft as it would on the next page. */
  async function moveToNewerPanel(): Promise<boolean> {
    const address = `../panel.js?${Date.now()}`;
    const latest: PanelModule = await import(/* @vite-ignore */ address);
    if (latest.build === build) return false;
    if (!container.parentNode) return true;
    const wasOpen = chat.frame.isOpen.peek();
    unmount();
    panel = latest.mount(host);
    if (wasOpen) panel.open();
    return true;
  }

  // Whichever panel is in charge by then.
  const methods = Object.keys(panel) as (keyof Panel)[];
  return Object.fromEntries(methods.map((name) => [name, (text: string) => panel[name](text)])) as Record<
    keyof Panel,
    () => void
  >;
}
