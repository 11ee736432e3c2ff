import { DurableObject } from 'cloudflare:workers';
import { type Env, readSettings } from '../config/settings.ts';
import { log } from '../log.ts';
import { retryAfterMs } from '../retry.ts';
import { DAY_MS, HOUR_MS } from '../time.ts';
import type { Notice } from './notice.ts';
import { payloadFor } from './payload.ts';

const KEY = 'delivery-v1';
const KEPT_MS = 3 * DAY_MS;
const FIRST_WAIT_MS = 2000;
const TIMEOUT_MS = 10_000;

interface Delivery {
  /** Dropped once it is delivered. The rest stays a while, so that its id is known as a repeat. */
  notice?: Notice;
  attempts: number;
  expiresAt: number;
}

/** One object for each notice. It calls the owner's webhook until that succeeds, for three days at most. */
export class Outbox extends DurableObject<Env> {
  async post(notice: Notice): Promise<void> {
    if (this.ctx.storage.kv.get(KEY)) return;
    await this.#save({ notice, attempts: 0, expiresAt: Date.now() + KEPT_MS }, Date.now());
  }

  override async alarm(): Promise<void> {
    const delivery = this.ctx.storage.kv.get<Delivery>(KEY);
    if (!delivery || Date.now() >= delivery.expiresAt) return this.ctx.storage.deleteAll();
    const { notice, attempts, expiresAt } = delivery;
    if (!notice) return this.ctx.storage.setAlarm(expiresAt);

    const response = await this.#send(notice);
    log('webhook', { type: notice.type, attempt: attempts + 1, status: response?.status });
    if (response?.ok) return this.#save({ attempts, expiresAt }, expiresAt);
    const asked = retryAfterMs(response?.headers.get('Retry-After') ?? null) ?? 0;
    const waitMs = Math.min(Math.max(asked, FIRST_WAIT_MS * 2 ** attempts), HOUR_MS);
    await this.#save({ ...delivery, attempts: attempts + 1 }, Date.now() + waitMs);
  }

  /** The address is read at each attempt, so that correcting it delivers what was waiting. */
  async #send(notice: Notice): Promise<Response | undefined> {
    const { settings } = readSettings(this.env);
    const url = notice.type === 'alert' ? settings.ALERT_WEBHOOK_URL : settings.HANDOFF_WEBHOOK_URL;
    if (!url) return;
    try {
      const response = await fetch(url, {
        method: 'POST',
        headers: { 'Content-Type': 'application/json', 'Idempotency-Key': notice.id },
        body: JSON.stringify(payloadFor(url, notice)),
        redirect: 'manual',
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      await response.body?.cancel();
      return response;
    } catch {
      return undefined;
    }
  }

  #save(delivery: Delivery, wakeAt: number): Promise<void> {
    this.ctx.storage.kv.put(KEY, delivery);
    return this.ctx.storage.setAlarm(wakeAt);
  }
}
