// A shop's MCP server in each generation of the protocol, built with that generation's official package.
import { McpServer as SessionServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js';
import { createMcpHandler, McpServer as StatelessServer } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { listen } from '../../demo/listen.ts';

export const MCP_KEY = 'key-of-the-shop';
export const GENERATIONS = ['stateless', 'sessions'];

const text = (words) => ({ content: [{ type: 'text', text: words }] });

/** `extend` registers more tools. It can be replaced later, to make the server drift. */
export async function startMcpServer(generation, extend = (_server, _ordering) => {}) {
  const shop = { requests: [], orders: [], extend };
  const build = (Server) => {
    const server = new Server({ name: 'shop', version: '1.0.0' });
    server.registerTool(
      'catalog.search',
      {
        description: 'Search the catalogue.',
        inputSchema: z.object({ query: z.string(), store: z.string() }),
        annotations: { readOnlyHint: true },
      },
      ({ query, store }) => text(`${store} has ${query}, says the server with ${generation}.`),
    );
    const ordering = server.registerTool(
      'place_order',
      { title: 'Place an order', inputSchema: z.object({ sku: z.string(), customer: z.email() }) },
      (order) => ({ ...text('Ordered.'), structuredContent: { number: shop.orders.push(order) } }),
    );
    shop.extend(server, ordering);
    return server;
  };
  const handle =
    generation === 'stateless'
      ? createMcpHandler(() => build(StatelessServer), { legacy: 'reject' }).fetch
      : withSessions(() => build(SessionServer));
  const server = await listen(async (request) => {
    const message = request.method === 'POST' ? await request.clone().json() : {};
    shop.requests.push(message.method ?? request.method);
    const isLetIn = request.headers.get('Authorization') === `Bearer ${MCP_KEY}`;
    return isLetIn ? handle(request) : new Response('Who are you?', { status: 401 });
  });
  return Object.assign(shop, { url: `${server.url}/mcp`, close: server.close });
}

function withSessions(build) {
  const sessions = new Map();
  return async (request) => {
    const known = sessions.get(request.headers.get('Mcp-Session-Id'));
    if (known) return known.handleRequest(request);
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: () => crypto.randomUUID(),
      onsessioninitialized: (id) => void sessions.set(id, transport),
    });
    await build().connect(transport);
    return transport.handleRequest(request);
  };
}
