// How a chunk that a plain chat does not need is loaded, also on a page that was opened before a deploy.
import type { PanelModule } from './host.ts';

/** Tells this panel from a newer one. */
export const build = import.meta.url;

/** Each hands its element over to a newer panel. */
export const takeovers = new Set<(newer: PanelModule) => void>();

/** A browser remembers an import that failed, so each further attempt has an address of its own. */
const importAnew = (file: string) => import(/* @vite-ignore */ `${file}?${Date.now()}`);

/** `name` is that of the chunk's entry file. The build leaves a copy under it, without the hash. */
export function loadFeature<Feature>(name: string, load: () => Promise<Feature>): Promise<Feature> {
  return load().catch(async () => {
    const latest: PanelModule = await importAnew('../panel.js');
    if (latest.build === build) return importAnew(`./${name}.js`);
    // A deploy has removed this panel's chunks, and the new ones work only with the new panel.
    for (const takeOver of takeovers) takeOver(latest);
    takeovers.clear();
    throw new Error('A newer panel has taken over.');
  });
}
