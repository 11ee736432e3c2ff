// A chunk of its own, which only sites that use Turnstile load.
import { ChatError } from '../../transport/request.ts';

const SCRIPT_URL = 'https://challenges.cloudflare.com/turnstile/v0/api.js?render=explicit';
const DEADLINE_MS = 30_000;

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
  let timer: ReturnType<typeof setTimeout> | undefined;
  const stopClock = () => clearTimeout(timer);
  let startClock = () => {};
  // A blocked script or frame may never call back. A visitor who is asked to interact is not hurried.
  const deadline = new Promise<never>((_, fail) => {
    startClock = () => {
      stopClock();
      timer = setTimeout(fail, DEADLINE_MS);
    };
  });
  try {
    startClock();
    if (!window.turnstile) await Promise.race([loadScript(), deadline]);
    const solved = new Promise<string>((callback, fail) => {
      widget = window.turnstile?.render(container, {
        sitekey,
        appearance: 'interaction-only',
        callback,
        'error-callback': fail,
        'timeout-callback': fail,
        'unsupported-callback': fail,
        'before-interactive-callback': stopClock,
        'after-interactive-callback': startClock,
      });
      if (!widget) fail();
    });
    return await Promise.race([solved, deadline]);
  } catch {
    const message = "Turnstile failed. Check TURNSTILE_SITE_KEY and the page's CSP.";
    throw new ChatError({ code: 'challenge_failed', message });
  } finally {
    stopClock();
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
