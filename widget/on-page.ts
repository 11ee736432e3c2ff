// The panel's side of an element that comes and goes.
import type { Host, LauncherHost, Panel } from './host.ts';
import { readOptions } from './options.ts';
import { warn } from './warn.ts';

export interface DisposablePanel extends Panel {
  /** Unlike `destroy` it does not close, so the tab's next panel goes on from here. */
  dispose(): void;
}

/** Keeps a panel for as long as the host's element is in the page, and a new one if the element returns. */
export function whileOnPage(partial: LauncherHost, create: (host: Host) => DisposablePanel): Panel {
  const host = complete(partial);
  readOptions(host);
  let panel: DisposablePanel | undefined = create(host);

  /** A router may have taken the element away while this chunk loaded. The page's chat then takes the call. */
  const current = () => (host.element.isConnected ? panel : window.KimiChat);

  return {
    open: () => current()?.open(),
    toggle: () => current()?.toggle(),
    send: (text) => current()?.send(text),
    close: () => panel?.close(),
    reset: () => (panel ?? window.KimiChat)?.reset(),
    update() {
      readOptions(host);
      if (host.element.isConnected) {
        panel ??= create(host);
        panel.update();
      } else {
        panel?.dispose();
        panel = undefined;
      }
    },
    destroy() {
      panel?.destroy();
      panel = undefined;
    },
  };
}

/** In place, because the launcher goes on writing to the object. */
function complete(partial: LauncherHost): Host {
  const emit: Host['emit'] = (name, detail) => {
    // After `destroy` the element has left the page, and `close` would not bubble to the document.
    for (const target of partial.element.isConnected ? [partial.element] : [partial.element, document]) {
      target.dispatchEvent(new CustomEvent(`kimi-chat:${name}`, { detail, bubbles: true, composed: true }));
    }
  };
  // The launcher of release 0.1 has read the options itself.
  const { options = {} } = partial as Partial<Host>;
  return Object.assign(partial, { options, warn, emit });
}
