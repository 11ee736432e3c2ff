import type { Options } from '../options.ts';
import type { Tab } from './tab.ts';

export interface Slot<T> {
  read(): T | undefined;
  write(value: T | undefined): void;
}

/** On the window, so that it outlives an element that a router replaces, and a panel that a deploy does. */
const MEMORY = Symbol.for('kimi-chat:memory');

/** One stored value. Where storage is off or refuses, it lasts as long as the page. */
export function createSlot<T>(tab: Tab, key: string, kind: Options['storage']): Slot<T> {
  const holder: Tab & { [MEMORY]?: Map<string, unknown> } = tab;
  holder[MEMORY] ??= new Map();
  const unstored = holder[MEMORY];
  const name = `${kind} ${key}`;
  const area = () => (kind === 'session' ? tab.sessionStorage : tab.localStorage);

  return {
    read() {
      if (kind === 'none' || unstored.has(name)) return unstored.get(name) as T | undefined;
      try {
        return JSON.parse(area().getItem(key) ?? 'null') ?? undefined;
      } catch {
        // What cannot be parsed is overwritten by the next write.
        return undefined;
      }
    },
    write(value) {
      unstored.set(name, value);
      if (kind === 'none') return;
      try {
        if (value) area().setItem(key, JSON.stringify(value));
        else area().removeItem(key);
        unstored.delete(name);
      } catch {
        // It stays in memory.
      }
    },
  };
}
