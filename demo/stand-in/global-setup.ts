import type { TestProject } from 'vitest/node';
import { startStandIn } from './server.ts';

declare module 'vitest' {
  interface ProvidedContext {
    standInUrl: string;
  }
}

export default async function setup(project: TestProject) {
  const standIn = await startStandIn();
  project.provide('standInUrl', standIn.url);
  return standIn.close;
}
