// How each product is embedded, asked and read.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Hono } from 'hono';
import { streamSSE } from 'hono/streaming';
import { minifySync } from 'vite';
import type {} from '../../widget/public.ts';
import type { Rig } from '../support/rig.ts';

/** 200 deltas a second. */
const DELTA_MS = 5;

export interface Product {
  pageUrl: string;
  script: { src: string; type: string };
  /** Matches, through shadow roots, once the product shows itself. */
  shown: string;
  /** What a visitor clicks to open it. */
  launcher?: string;
  input: string;
  answer: string;
  willAnswer(deltas: string[]): unknown;
  /** Runs in the page, and resolves when the answer has ended. */
  ask(question: string): Promise<unknown>;
}

export async function kimiChat(rig: Rig): Promise<Product> {
  const pageUrl = await rig.serve(() => hostPage(''));
  const { url, kimi } = await rig.worker({ ALLOWED_ORIGINS: pageUrl });
  return {
    pageUrl,
    script: { src: `${url}/widget.js`, type: 'text/javascript' },
    shown: 'kimi-chat >>> [part~=launcher]',
    launcher: 'kimi-chat >>> [part~=launcher]',
    input: 'kimi-chat >>> [part~=input]',
    answer: 'kimi-chat >>> [part~=assistant]',
    willAnswer: (text) => kimi.script({ reasoning: [], text, delayMs: DELTA_MS }),
    ask: (question) =>
      new Promise((resolve) => {
        document.querySelector('kimi-chat')?.addEventListener('kimi-chat:answer', () => resolve(null));
        window.KimiChat?.send(question);
      }),
  };
}

export async function deepChat(rig: Rig): Promise<Product> {
  // With a font named, it asks Google Fonts for none.
  const element = `<deep-chat style="width: 400px; height: 600px; font-family: system-ui"
    connect='{"url": "/chat", "stream": {"partialRender": true}}'></deep-chat>`;
  type DeepChat = HTMLElement & { submitUserMessage(message: { text: string }): void };
  return {
    ...(await servePeer(rig, element, (deltas) => deltas.map((text) => JSON.stringify({ text })))),
    script: { src: '/deep-chat/dist/deepChat.bundle.js', type: 'module' },
    shown: 'deep-chat >>> #text-input',
    input: 'deep-chat >>> #text-input',
    answer: 'deep-chat >>> .ai-message-text',
    ask: (text) =>
      new Promise((resolve) => {
        const chat = document.querySelector('deep-chat') as DeepChat;
        chat.addEventListener('message', (event) => {
          if ((event as CustomEvent).detail.message.role === 'ai') resolve(null);
        });
        chat.submitUserMessage({ text });
      }),
  };
}

export async function searchSnippet(rig: Rig): Promise<Product> {
  const element = '<chat-bubble-snippet api-url="ORIGIN"></chat-bubble-snippet>';
  const chunk = (content: string) => JSON.stringify({ choices: [{ delta: { content } }] });
  type Snippet = HTMLElement & { sendMessage(text: string): Promise<void> };
  return {
    ...(await servePeer(rig, element, (deltas) => [...deltas.map(chunk), '[DONE]'])),
    // Its lightest entry, which leaves out the search bar.
    script: { src: '/@cloudflare/ai-search-snippet/dist/search-snippet.chat.es.js', type: 'module' },
    shown: 'chat-bubble-snippet >>> .bubble-button',
    launcher: 'chat-bubble-snippet >>> .bubble-button',
    input: 'chat-bubble-snippet >>> .chat-input',
    answer: 'chat-bubble-snippet >>> .chat-message-assistant .chat-message-text',
    ask: (text) => (document.querySelector('chat-bubble-snippet') as Snippet).sendMessage(text),
  };
}

/** A peer's page, its scripts, and a back end that speaks its protocol at the stand-in's pace. */
async function servePeer(rig: Rig, element: string, toEvents: (deltas: string[]) => string[]) {
  let events: string[] = [];
  const app = new Hono()
    .get('/', (c) => hostPage(element.replace('ORIGIN', new URL(c.req.url).origin)))
    .get('/:file{.+\\.js}', async (c) => {
      const path = join(import.meta.dirname, '../node_modules', c.req.path);
      // Minified as a site's bundler would, since ours is.
      const { code } = minifySync(path, await readFile(path, 'utf8'), { module: true });
      return c.body(code, 200, { 'Content-Type': 'text/javascript' });
    })
    .post('/chat/*', (c) =>
      streamSSE(c, async (stream) => {
        let dueAt = performance.now();
        for (const data of events) {
          await stream.writeSSE({ data });
          dueAt += DELTA_MS;
          const wait = dueAt - performance.now();
          if (wait > 0) await sleep(wait);
        }
      }),
    );
  return {
    pageUrl: await rig.serve(app.fetch),
    willAnswer: (deltas: string[]) => (events = toEvents(deltas)),
  };
}

function hostPage(element: string): Response {
  const page = `<!doctype html><html lang="en"><meta charset="utf-8"><title>A shop</title>
    <link rel="icon" href="data:,"><body style="font-family: system-ui"><h1>A shop</h1>${element}`;
  return new Response(page, {
    headers: {
      'Content-Type': 'text/html',
      // No product reaches anything but loopback.
      'Content-Security-Policy': "default-src http://127.0.0.1:* data: 'unsafe-inline' 'unsafe-eval'",
    },
  });
}
