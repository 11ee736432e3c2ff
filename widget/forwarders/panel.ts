// panel.js: for a page that was opened before a deploy, and asks for a panel that is gone.
import type { LauncherHost, Panel } from '../host.ts';
import * as latest from '../panel.tsx';
import type { Identity } from '../public.ts';
import { createSignIn, type SignIn } from '../sign-in.ts';

/** The launcher of release 0.1 only holds what the page said, and calls `update` when that changes. */
type AnyHost = Omit<LauncherHost, 'signIn'> & { signIn?: SignIn; readonly identity?: Identity };

export const { build } = latest;

export function mount(given: AnyHost): Panel {
  const host = Object.assign(given, { signIn: given.signIn ?? createSignIn(window) });
  function passOnIdentity(): void {
    const { identity, signIn } = host;
    if (identity !== undefined && identity !== signIn.said.identity) void signIn.identify(identity);
  }

  passOnIdentity();
  const panel = latest.mount(host);
  return {
    ...panel,
    update() {
      passOnIdentity();
      panel.update();
    },
  };
}
