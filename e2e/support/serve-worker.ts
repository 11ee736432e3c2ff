// The Worker in a process of its own, for a test that kills it: node serve-worker.ts VARS OPTIONS, both JSON.
import { startWorker } from './runtime.ts';

const [vars, options] = process.argv.slice(2).map((json) => JSON.parse(json));
console.log(`Ready on ${(await startWorker(vars, options)).url}`);
