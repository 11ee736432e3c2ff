import type { Host, Panel, PanelModule } from './host.ts';
import { createLauncher } from './launcher.ts';
import { readOptions } from './options.ts';
import type { Identity, KimiChatElement } from './public.ts';
import type { SignIn } from './sign-in.ts';
import { warn } from './warn.ts';

/** The panel's hashed file, which the build fills in. */
declare const PANEL_FILE: string;

const TAB_KEY = 'kimi-chat:tab';

/** `<kimi-chat>`: a launcher, and a way to the panel, which does everything else. */
export const elementClassFor = (script: HTMLScriptElement, signIn: SignIn) =>
  class extends HTMLElement implements KimiChatElement {
    /** The tag whose options are this element's defaults. */
    script = script;
    readonly #view = createLauncher(this);
    readonly #host: Host = {
      ...this.#view,
      element: this,
      options: {},
      signIn,
      tabKey: TAB_KEY,
      warn,
      emit: (name, detail) =>
        this.dispatchEvent(new CustomEvent(`kimi-chat:${name}`, { detail, bubbles: true, composed: true })),
    };
    #panel: Promise<Panel> | undefined;

    connectedCallback(): void {
      const { launcher } = this.#view;
      const added = document.querySelector<KimiChatElement>('html>kimi-chat');
      // A framework renders the owner's own element late, and it takes over from the one that the tag added.
      if (added !== this) added?.destroy();
      document.addEventListener('click', this.#onPageClick);
      if (!launcher.onclick) {
        launcher.onclick = () => this.toggle();
        launcher.onpointerenter = launcher.onfocus = () => this.#withPanel();
        const observer = new MutationObserver(() => this.#configure());
        for (const source of [this, this.script]) observer.observe(source, { attributes: true });
        observer.observe(document.documentElement, { attributeFilter: ['lang'] });
        queueMicrotask(() => this.#host.emit('ready'));
      }
      this.#configure();
    }

    disconnectedCallback(): void {
      document.removeEventListener('click', this.#onPageClick);
      this.#ifLoaded((panel) => panel.update());
    }

    open(): void {
      this.#withPanel((panel) => panel.open());
    }

    close(): void {
      this.#ifLoaded((panel) => panel.close());
    }

    toggle(): void {
      this.#withPanel((panel) => panel.toggle());
    }

    send(text: string): void {
      this.#withPanel((panel) => panel.send(text));
    }

    reset(): void {
      this.#withPanel((panel) => panel.reset());
    }

    identify(identity: Identity): void {
      void signIn.identify(identity);
    }

    destroy(): void {
      this.remove();
      this.#ifLoaded((panel) => panel.destroy());
      this.#panel = undefined;
    }

    readonly #onPageClick = (event: Event) => {
      const { trigger } = this.#host.options;
      if (trigger && (event.target as Element).closest?.(trigger)) {
        event.preventDefault();
        this.open();
      }
    };

    #configure(): void {
      const options = readOptions(this.script, this);
      this.#host.options = options;
      this.#view.draw(this.#host);
      if (this.#panel || options.open || options.mode === 'inline' || wasInUse()) {
        this.#withPanel((panel) => panel.update());
      }
    }

    #ifLoaded(act: (panel: Panel) => void): void {
      if (this.#panel) this.#withPanel(act);
    }

    #withPanel(act?: (panel: Panel) => void): void {
      const load = (file: string): Promise<PanelModule> =>
        import(/* @vite-ignore */ new URL(file, this.script.src).href);
      // A deploy removes the hashed file, and `panel.js` leads to the new one. A browser remembers an
      // import that failed, so each attempt has an address of its own.
      this.#panel ??= load(PANEL_FILE)
        .catch(() => load(`panel.js?${Date.now()}`))
        .then(({ mount }) => mount(this.#host));
      this.#panel.then(act, (error) => {
        this.#panel = undefined;
        warn(error);
      });
    }
  };

/** Whether the previous page left the panel open, or an answer on its way. */
function wasInUse(): unknown {
  try {
    return sessionStorage.getItem(TAB_KEY);
  } catch {
    return false;
  }
}
