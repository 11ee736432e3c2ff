import type { Options } from '../options.ts';

export interface Slot<T> {
  read(): T | undefined;
  write(value: T | undefined): void;
}

/** One stored value. Where storage is off or refuses, it lasts as long as the page. */
export function createSlot<T>(key: string, kind: Options['storage']): Slot<T> {
  const area = () => (kind === 'session' ? sessionStorage : localStorage);
  let usable = kind !== 'none';
  let current: T | undefined;

  function attempt(use: () => void): void {
    try {
      if (usable) use();
    } catch (error) {
      // What cannot be parsed is overwritten by the next write.
      usable = error instanceof SyntaxError;
    }
  }

  return {
    read() {
      attempt(() => {
        current = JSON.parse(area().getItem(key) ?? 'null') ?? undefined;
      });
      return current;
    },
    write(value) {
      current = value;
      attempt(() => (value ? area().setItem(key, JSON.stringify(value)) : area().removeItem(key)));
    },
  };
}
