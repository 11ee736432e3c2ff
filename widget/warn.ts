const warned = new Set<string>();

export function warn(problem: string): void {
  if (!warned.has(problem)) console.warn(`kimi-chat: ${problem}`);
  warned.add(problem);
}
