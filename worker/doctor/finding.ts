import type { Usage } from '../kimi/messages.ts';

/** One row of the doctor's table. */
export interface Finding {
  name: string;
  toolChoice?: string;
  calls?: string[];
  status?: number;
  usage?: Usage;
  problem?: string;
  /** Shown like a problem, but the check still passes. */
  warning?: string;
}
