/** Colours an answer's fenced blocks. One that may still grow is left out, so each is coloured only once. */
export async function colourBlocks(
  container: Element,
  { exceptLast }: { exceptLast: boolean },
): Promise<void> {
  const all = [...container.querySelectorAll<HTMLElement>('pre > code')];
  const blocks = (exceptLast ? all.slice(0, -1) : all).filter((code) => code.dataset.language);
  if (blocks.length === 0) return;
  // If the chunk cannot be loaded, the code stays plain.
  const feature = await import('../features/coloured-code/coloured-code.ts').catch(() => undefined);
  await feature?.colourCode(blocks);
}
