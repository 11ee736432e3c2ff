const COPIED_MS = 1500;

export interface CopyLabels {
  copy: string;
  copied: string;
}

/** Handles a click anywhere in an answer, so that a code block's button needs no listener of its own. */
export async function copyCode({ target }: Event, { copy, copied }: CopyLabels): Promise<void> {
  const button = (target as Element).closest('.copy-code');
  const code = button?.closest('.code')?.querySelector('pre')?.textContent;
  const label = button?.firstChild;
  if (!label || !code) return;
  try {
    await navigator.clipboard.writeText(code);
    label.nodeValue = copied;
    setTimeout(() => (label.nodeValue = copy), COPIED_MS);
  } catch {
    // A page served over plain HTTP has no clipboard.
  }
}
