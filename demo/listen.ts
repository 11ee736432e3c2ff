import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';

export interface LocalServer {
  url: string;
  close(): void;
}

/** Serves an app on loopback. Port 0 takes any free one. */
export async function listen(
  fetch: Parameters<typeof getRequestListener>[0],
  port = 0,
): Promise<LocalServer> {
  const server = createServer(getRequestListener(fetch, { overrideGlobalObjects: false }));
  // A client that reuses a connection just as it is closed would see a fault that no test asked for.
  server.keepAliveTimeout = 0;
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}
