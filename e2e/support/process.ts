import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { stripVTControlCharacters } from 'node:util';
import { listen } from '../../demo/listen.ts';

/** For a program that must be told its port. */
export async function freePort() {
  const server = await listen(() => new Response());
  server.close();
  return Number(new URL(server.url).port);
}

/** Starts a command in a process group of its own, and resolves once its output matches. */
export async function startProcess(command, args, { ready, ...options }) {
  const child = spawn(command, args, { ...options, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
  const closed = once(child, 'close');
  let output = '';
  const match = await new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (bytes) => {
        output += stripVTControlCharacters(String(bytes));
        if (ready.test(output)) resolve(ready.exec(output));
      });
    }
    closed.then(() => reject(new Error(`${command} ended early:\n${output}`)));
  });
  async function kill(signal = 'SIGTERM') {
    if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, signal);
    await closed;
  }
  return { match, kill, output: () => output };
}
