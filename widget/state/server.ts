import { signal } from '@preact/signals';
import type { PublicConfig, SessionRequest } from '../../shared/protocol.ts';
import type { Host } from '../host.ts';
import { loadFeature } from '../load-feature.ts';
import { type Call, type Route, request } from '../transport/request.ts';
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
    const { solveChallenge } = await loadFeature(
      'turnstile',
      () => import('../features/turnstile/turnstile.ts'),
    );
    return solveChallenge(host.element, siteKey);
  }

  async function createToken(details: Call): Promise<string> {
    const { turnstileSiteKey: siteKey } = await loadConfig();
    const body: SessionRequest = { turnstileToken: siteKey && (await passChallenge(siteKey)) };
    return (await (await call('POST /sessions', { ...details, body })).json()).token;
  }

  return { config, loadConfig, createToken, call };
}
