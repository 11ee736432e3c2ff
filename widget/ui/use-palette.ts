import { useSignal } from '@preact/signals';
import type { RefObject } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { type Theme, themeOfBackground } from '../state/paint.ts';

/**
 * Reads the owner's colours from the probes in theme.css, and gives that file what it builds the palette from.
 * Returns the theme to draw: the one asked for, unless the owner's background needs the other.
 */
export function usePalette(panel: RefObject<HTMLElement | null>, asked: Theme, isOpen: boolean): Theme {
  const needed = useSignal<Theme | undefined>(undefined);

  useLayoutEffect(() => {
    const element = panel.current;
    if (!element || !isOpen) return;
    const read = () => {
      const probe = getComputedStyle(element, '::before');
      needed.value = themeOfBackground(probe);
      splitAccent(element, probe.color);
      markHeader(element);
    };
    // An owner's light-dark() must not be resolved by the theme that follows from it.
    element.style.setProperty('--asked-theme', asked);
    element.ontransitionend = read;
    read();
  }, [panel, asked, isOpen, needed]);

  return needed.value ?? asked;
}

function splitAccent({ style }: HTMLElement, accent: string): void {
  // In mid-transition it is in another colour space, and will be read again at the end.
  if (!accent.startsWith('lch')) return;
  // A grey has no hue.
  const [lightness = '0', chroma = '0', hue = '0'] = accent.match(/\d[\d.e-]*/g) ?? [];
  style.setProperty('--lightness', lightness);
  style.setProperty('--chroma', chroma);
  style.setProperty('--hue', hue);
}

function markHeader(panel: HTMLElement): void {
  const header = panel.querySelector('.header');
  header?.setAttribute('data-theme', themeOfBackground(getComputedStyle(header)) ?? '');
}
