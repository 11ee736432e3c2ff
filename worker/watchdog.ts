export type Watchdog = ReturnType<typeof startWatchdog>;

/** Calls back after each silence. It looks at the clock, which costs less than a new timer for each token. */
export function startWatchdog(limitMs: number, onSilence: () => void) {
  let heardAt = Date.now();
  let timer: ReturnType<typeof setTimeout> | null = setTimeout(check, limitMs);

  function check(): void {
    const remainingMs = heardAt + limitMs - Date.now();
    timer = remainingMs > 0 ? setTimeout(check, remainingMs) : null;
    if (!timer) onSilence();
  }

  return {
    reset(): void {
      heardAt = Date.now();
      timer ??= setTimeout(check, limitMs);
    },
    silentMs: () => Date.now() - heardAt,
    stop: () => clearTimeout(timer),
  };
}
