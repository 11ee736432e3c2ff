import { signal } from '@preact/signals';
import type { FunctionComponent } from 'preact';
import { useEffect } from 'preact/hooks';
import { OFFLINE } from '../transport/request.ts';
import { useShell } from './context.ts';
import { Notice } from './notice.tsx';

/**
 * A chunk under `features/`, which loads when one of its components is first shown. Returns a function
 * that makes the stand-in for each of them.
 */
export function lazyFeature<Feature extends { css: string }>(name: string, load: () => Promise<Feature>) {
  const state = signal<'loading' | 'failed' | { feature: Feature; sheet: CSSStyleSheet }>();

  async function start(moveToNewerPanel: () => Promise<boolean>): Promise<void> {
    state.value = 'loading';
    try {
      const feature = await load().catch(async (): Promise<Feature | undefined> => {
        if (await moveToNewerPanel()) return;
        // A browser remembers an import that failed, so the build leaves a copy, and each attempt has its own address.
        const copy = `./${name}.js?${Date.now()}`;
        return import(/* @vite-ignore */ copy);
      });
      if (!feature) return;
      const sheet = new CSSStyleSheet();
      sheet.replaceSync(feature.css);
      state.value = { feature, sheet };
    } catch {
      state.value = 'failed';
    }
  }

  return <Props extends object>(pick: (feature: Feature) => FunctionComponent<Props>) =>
    function Lazy(props: Props) {
      const { adopt, moveToNewerPanel } = useShell();
      const loaded = state.value;
      useEffect(() => {
        if (!state.peek() || state.peek() === 'failed') void start(moveToNewerPanel);
      }, [moveToNewerPanel]);

      if (loaded === 'failed') return <Notice code={OFFLINE} retry={() => start(moveToNewerPanel)} />;
      if (typeof loaded !== 'object') return null;
      adopt(loaded.sheet);
      const Component = pick(loaded.feature);
      return <Component {...props} />;
    };
}
