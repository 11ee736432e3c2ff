/** Nobody watches a chat for longer than this, so a longer `Retry-After` fails the turn instead. */
export const MAX_RETRY_WAIT_MS = 60_000;

const FIRST_BACKOFF_MS = 500;

/** Doubles with each retry, with jitter so that conversations that failed together come back apart. */
export function backoffMs(earlierRetries: number): number {
  return FIRST_BACKOFF_MS * 2 ** earlierRetries * (0.5 + Math.random() / 2);
}

/** `Retry-After` is a number of seconds or a date (RFC 9110, 10.2.3). */
export function retryAfterMs(header: string | null): number | undefined {
  if (!header) return;
  const seconds = Number(header);
  const wait = Number.isNaN(seconds) ? Date.parse(header) - Date.now() : seconds * 1000;
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}
