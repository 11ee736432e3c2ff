import { fetchOut } from '../../outbound.ts';
import { retryAfterMs } from '../../retry.ts';

const TIMEOUT_MS = 15_000;

/** `gone` is the site's considered answer, and `failed` may pass. A reason follows the address in a sentence. */
export type Download =
  | { kind: 'ok'; text: string; type: string; robotsTag: string }
  | { kind: 'moved'; location: URL }
  | { kind: 'gone'; reason: string }
  | { kind: 'failed'; reason: string; slowDownMs?: number };

/** Exactly one fetch. Reads no further than `maxBytes`, and only a body that is text or gzip. */
export async function download(url: string, maxBytes: number): Promise<Download> {
  try {
    const response = await fetchOut(url, {
      headers: { Accept: 'text/html, */*;q=0.8' },
      redirect: 'manual',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const type = response.headers.get('Content-Type')?.toLowerCase() ?? '';
    if (!response.ok || !response.body || !/^text\/|xml|gzip/.test(type)) {
      await response.body?.cancel();
      return withoutText(url, response);
    }
    const body = type.includes('gzip')
      ? response.body.pipeThrough(new DecompressionStream('gzip'))
      : response.body;
    const text = await readUpTo(maxBytes, body);
    return { kind: 'ok', text, type, robotsTag: response.headers.get('X-Robots-Tag') ?? '' };
  } catch {
    return { kind: 'failed', reason: 'could not be reached' };
  }
}

function withoutText(url: string, { ok, status, headers }: Response): Download {
  if (ok) return { kind: 'gone', reason: 'is not HTML, Markdown or plain text' };
  const location = status < 400 && headers.has('Location') && URL.parse(headers.get('Location') ?? '', url);
  if (location) return { kind: 'moved', location };

  const reason = `answered ${status}`;
  if (status === 429) {
    return { kind: 'failed', reason, slowDownMs: retryAfterMs(headers.get('Retry-After')) ?? 0 };
  }
  const isChallenge = headers.has('cf-mitigated');
  return { kind: status >= 500 || status === 408 || isChallenge ? 'failed' : 'gone', reason };
}

async function readUpTo(maxBytes: number, body: ReadableStream<Uint8Array>): Promise<string> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of body) {
    chunks.push(chunk);
    bytes += chunk.length;
    if (bytes >= maxBytes) break;
  }
  return new TextDecoder().decode(await new Blob(chunks).slice(0, maxBytes).arrayBuffer());
}
