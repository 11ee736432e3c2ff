// A chunk of its own, which only sites that use Turnstile load.

const SCRIPT_URL = 'https://challenges.cloudflare.com/turnstile/v0/api.js?render=explicit';

declare global {
  interface Window {
    turnstile?: {
      render(container: HTMLElement, options: Record<string, unknown>): string;
      remove(widget: string): void;
    };
  }
}

/** Resolves to a Turnstile token. The challenge shows only if it needs the visitor. */
export async function solveChallenge(element: HTMLElement, sitekey: string): Promise<string> {
  // Turnstile does not work inside a shadow root, so it gets a child of the element, which the panel slots.
  const container = element.appendChild(Object.assign(document.createElement('div'), { slot: 'challenge' }));
  let widget: string | undefined;
  try {
    if (!window.turnstile) await loadScript();
    return await new Promise((callback, fail) => {
      const options = { sitekey, callback, 'error-callback': fail, 'timeout-callback': fail };
      widget = window.turnstile?.render(container, { ...options, appearance: 'interaction-only' });
      if (!widget) fail();
    });
  } finally {
    if (widget) window.turnstile?.remove(widget);
    container.remove();
  }
}

function loadScript(): Promise<unknown> {
  return new Promise((onload, onerror) => {
    document.head.append(
      Object.assign(document.createElement('script'), { src: SCRIPT_URL, onload, onerror }),
    );
  });
}
