// The entry of the panel's chunk.
import { render } from 'preact';
import type { Host, LauncherHost, Panel, PanelModule } from './host.ts';
import { type DisposablePanel, whileOnPage } from './on-page.ts';
import { createChatModel } from './state/chat.ts';
import { App } from './ui/app.tsx';
import css from './ui/styles/index.css?inline';

/** Tells this panel from a newer one. */
export const build = import.meta.url;

const sheet = new CSSStyleSheet();
sheet.replaceSync(css);

export function mount(given: LauncherHost): Panel {
  const own = whileOnPage(given, (host) => createPanel(host, moveToNewerPanel));
  let inCharge: Panel = own;

  /** The newer panel finds the conversation and the draft as it would on the next page. */
  async function moveToNewerPanel(): Promise<boolean> {
    const address = `../panel.js?${Date.now()}`;
    const latest: PanelModule = await import(/* @vite-ignore */ address);
    if (latest.build !== build && inCharge === own) {
      own.dispose();
      inCharge = latest.mount(given);
    }
    return inCharge !== own;
  }

  const methods = Object.keys(own) as (keyof Panel)[];
  const forwarded = methods.map((name) => [name, (text: string) => inCharge[name](text)]);
  return Object.fromEntries(forwarded);
}

function createPanel(host: Host, moveToNewerPanel: () => Promise<boolean>): DisposablePanel {
  const container = host.root.appendChild(document.createElement('div'));
  container.className = 'app';
  const sheets = host.element.shadowRoot?.adoptedStyleSheets ?? [];
  const launchersSheets = sheets.length;
  const adopt = (added: CSSStyleSheet) => void (sheets.includes(added) || sheets.push(added));
  adopt(sheet);

  const chat = createChatModel(host);
  render(<App shell={{ chat, adopt, moveToNewerPanel }} launcher={host.launcher} />, container);

  function dispose(): void {
    chat.dispose();
    render(null, container);
    container.remove();
    sheets.splice(launchersSheets);
  }

  const { open, close, toggle } = chat.frame;
  const { send, reset, update } = chat;
  return { open, close, toggle, send, reset, update, dispose };
}
