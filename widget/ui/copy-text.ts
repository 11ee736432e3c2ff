/** How long a button says that it has copied. */
export const COPIED_MS = 1500;

/** Resolves to whether it worked. A page served over plain HTTP has no clipboard. */
export async function copyText(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return false;
  }
}
