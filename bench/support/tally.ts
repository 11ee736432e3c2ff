/** What one class of Durable Object has used. */
export interface Tally {
  rowsWritten: number;
  rowsRead: number;
  calls: number;
  alarms: number;
}

/** By the name of the class. */
export type Tallies = Record<string, Tally>;

export function total(tallies: Tallies, field: keyof Tally): number {
  return Object.values(tallies).reduce((sum, tally) => sum + tally[field], 0);
}

export function byClass(tallies: Tallies, field: keyof Tally): string {
  return Object.entries(tallies)
    .filter(([, tally]) => tally[field] > 0)
    .map(([name, tally]) => `${name} ${tally[field]}`)
    .join(', ');
}
