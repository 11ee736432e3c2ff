import { signal } from '@preact/signals';
import type { PublicConfig, SessionRequest } from '../../shared/protocol.ts';
import type { Host } from '../host.ts';
import { type Call, ChatError, type Route, request } from '../transport/request.ts';
import type { Tab } from './tab.ts';

export type Server = ReturnType<typeof createServer>;

/** The Worker, as far as it is the same for every person. */
export function createServer(tab: Tab, host: Host) {
  const { endpoint = '' } = host.options;
  const call = (route: Route, details?: Call) => request(tab, endpoint, route, details);
  const config = signal<PublicConfig>();
  let loadingConfig: Promise<PublicConfig> | undefined;

  function loadConfig(): Promise<PublicConfig> {
    loadingConfig ??= call('GET /config').then((response) => response.json());
    return loadingConfig.then(
      (loaded) => (config.value = loaded),
      (error) => {
        loadingConfig = undefined;
        throw error;
      },
    );
  }

  async function passChallenge(siteKey: string): Promise<string> {
    const { solveChallenge } = await import('../transport/turnstile.ts');
    return solveChallenge(host.element, siteKey).catch(() => {
      const message = "Turnstile failed. Check TURNSTILE_SITE_KEY and the page's CSP.";
      throw new ChatError({ code: 'challenge_failed', message });
    });
  }

  async function createToken(details: Call): Promise<string> {
    const { turnstileSiteKey: siteKey } = await loadConfig();
    const body: SessionRequest = { turnstileToken: siteKey && (await passChallenge(siteKey)) };
    return (await (await call('POST /sessions', { ...details, body })).json()).token;
  }

  return { config, loadConfig, createToken, call };
}
