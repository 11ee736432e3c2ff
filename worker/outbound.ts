/** The version is package.json's, and a test holds the two together. */
export const VERSION = '0.1.0';
const USER_AGENT = `kimi-chat/${VERSION}`;

/** `fetch` with a `User-Agent`: the runtime sends none, and GitHub and many firewalls then answer 403. */
export function fetchOut(url: string | URL, init: RequestInit = {}): Promise<Response> {
  const headers = new Headers(init.headers);
  if (!headers.has('User-Agent')) headers.set('User-Agent', USER_AGENT);
  return fetch(url, { ...init, headers });
}
