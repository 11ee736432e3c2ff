// The stand-in in a process of its own, so that its work delays no clock in the benchmark's.
import { startStandIn } from '../../demo/stand-in/server.ts';

process.on('disconnect', () => process.exit());
process.send?.((await startStandIn()).url);
