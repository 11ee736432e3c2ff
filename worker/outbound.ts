/** The version is package.json's, and a test holds the two together. */
const USER_AGENT = 'kimi-chat/0.1.0';

/** `fetch` with a `User-Agent`: the runtime sends none, and GitHub and many firewalls then answer 403. */
export function fetchOut(url: string | URL, init: RequestInit = {}): Promise<Response> {
  const headers = new Headers(init.headers);
  if (!headers.has('User-Agent')) headers.set('User-Agent', USER_AGENT);
  return fetch(url, { ...init, headers });
}
