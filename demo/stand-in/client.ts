// Uses nothing but fetch, so tests inside workerd can drive the stand-in too.
import type {
  AccountOptions,
  EndpointHit,
  EndpointResponse,
  FileRecord,
  RequestRecord,
  ScriptedReply,
} from './script.ts';

// Taken now, so that a test which watches the Worker's requests does not see these.
const { fetch } = globalThis;

async function ask<T>(method: string, url: string, body?: unknown): Promise<T> {
  const response = await fetch(url, { method, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(`The stand-in answered ${response.status} to ${method} ${url}.`);
  return (await response.json()) as T;
}

export async function openAccount(standInUrl: string, options: AccountOptions = {}) {
  const { id, apiKey } = await ask<{ id: string; apiKey: string }>('POST', `${standInUrl}/accounts`, options);
  const url = `${standInUrl}/accounts/${id}`;
  return {
    apiKey,
    baseUrl: `${url}/v1`,
    /** Queues replies, one for each request that is not refused. */
    script: (...replies: ScriptedReply[]) => ask('POST', `${url}/script`, replies),
    clearScript: () => ask('DELETE', `${url}/script`),
    async requests() {
      const records = await ask<RequestRecord[]>('GET', `${url}/requests`);
      return records.map((record) => ({ ...record, body: JSON.parse(record.raw) }));
    },
    /** Every upload, deleted or not. */
    files: () => ask<FileRecord[]>('GET', `${url}/files`),
    /** Resolves once a reply or an endpoint has reached the hold of this name. */
    held: (name: string) => ask('GET', `${url}/gates/${name}`),
    release: (name: string) => ask('POST', `${url}/gates/${name}`),
    /** An address that gives these responses in turn, and then the last again. */
    async endpoint(name: string, ...responses: EndpointResponse[]) {
      await ask('PUT', `${url}/endpoints/${name}`, responses);
      return `${url}/served/${name}`;
    },
    hits: (name: string) => ask<EndpointHit[]>('GET', `${url}/endpoints/${name}`),
  };
}
