import { once } from 'node:events';
import type { Miniflare } from 'miniflare';

interface Snapshot {
  snapshot: { meta: { node_fields: string[]; node_types: [string[]] } };
  nodes: number[];
}

/** The bytes that the Worker's isolate retains, without compiled code, which grows as V8 warms up. */
export async function retainedBytes(runtime: Miniflare): Promise<number> {
  const { snapshot, nodes } = await takeSnapshot(runtime);
  const { node_fields: fields, node_types: types } = snapshot.meta;
  const [type, size, code] = [fields.indexOf('type'), fields.indexOf('self_size'), types[0].indexOf('code')];
  let bytes = 0;
  for (let node = 0; node < nodes.length; node += fields.length) {
    if (nodes[node + type] !== code) bytes += nodes[node + size] ?? 0;
  }
  return bytes;
}

/** Taking one collects the garbage first. */
async function takeSnapshot(runtime: Miniflare): Promise<Snapshot> {
  const socket = new WebSocket(new URL('/core:user:kimi-chat', await runtime.getInspectorURL()));
  await once(socket, 'open');
  const chunks: string[] = [];
  await new Promise((resolve, reject) => {
    socket.onclose = () => reject(new Error('The inspector closed before the heap snapshot was whole.'));
    socket.onmessage = ({ data }) => {
      const { id, method, params } = JSON.parse(data);
      if (method === 'HeapProfiler.addHeapSnapshotChunk') chunks.push(params.chunk);
      if (id === 1) resolve(null);
    };
    socket.send(JSON.stringify({ id: 1, method: 'HeapProfiler.takeHeapSnapshot' }));
  });
  socket.close();
  return JSON.parse(chunks.join(''));
}
