import { computed, effect, signal, untracked } from '@preact/signals';
import type { Host } from '../host.ts';
import { asChatError, OFFLINE } from '../transport/request.ts';
import { createConversation } from './conversation.ts';
import { createFrame } from './frame.ts';
import { watchPageTheme } from './page-theme.ts';
import { createSession } from './session.ts';
import { createStrings } from './strings.ts';
import { rememberInTab } from './tab-memory.ts';

export type Chat = ReturnType<typeof createChat>;

/** All of the widget's state. Components read its signals, and call its actions. */
export function createChat(host: Host) {
  const options = signal(host.options);
  const onPage = signal(host.element.isConnected);
  const theme = signal<'light' | 'dark'>('light');
  /** Until then the panel has only been hovered over, and asks nothing of the Worker. */
  const started = signal(false);
  let identity = host.identity;
  let otherTabs: BroadcastChannel | undefined;

  const session = createSession(host);
  const conversation = createConversation(host, session, () => otherTabs?.postMessage(null));
  const frame = createFrame(host);
  const words = createStrings(host, options);
  const isInline = computed(() => options.value.mode === 'inline');
  const { backlog } = conversation;
  const dormant = session.isDormant();
  void session.identify();

  function catchUp(): void {
    session.loadConfig().catch((thrown) => {
      const error = asChatError(thrown);
      if (error.code === OFFLINE)
        host.warn(`cannot reach ${host.options.endpoint}. Check the page's connect-src.`);
      else conversation.report(error);
    });
    void conversation.sync();
  }

  function stayInStep(): () => void {
    const listening = new AbortController();
    const channel = new BroadcastChannel(session.key);
    otherTabs = channel;
    channel.onmessage = () => conversation.sync();
    addEventListener('storage', (event) => event.key === session.key && conversation.sync(), listening);
    addEventListener('online', conversation.reconnect, listening);
    // A page that comes back from the back-forward cache has missed whatever happened meanwhile.
    addEventListener('pageshow', (event) => event.persisted && conversation.sync(), listening);
    untracked(catchUp);
    return () => {
      listening.abort();
      channel.close();
      otherTabs = undefined;
    };
  }

  const disposers = [
    words.dispose,
    frame.dispose,
    conversation.disconnect,
    rememberInTab(host, frame, conversation, dormant),
    effect(() => {
      if (isInline.value) untracked(frame.show);
      if (frame.isOpen.value || conversation.awaiting.value || conversation.running.value)
        started.value = true;
    }),
    effect(() => (started.value && onPage.value ? stayInStep() : undefined)),
    effect(() => {
      const chosen = options.value.theme ?? 'auto';
      if (chosen !== 'auto') theme.value = chosen;
      else if (started.value && onPage.value)
        return watchPageTheme(host.element, (found) => (theme.value = found));
    }),
    effect(() => {
      if (conversation.arrived.value && !frame.isOpen.peek()) frame.isUnread.value = true;
    }),
    effect(() => {
      const [next, ...rest] = backlog.value;
      if (next === undefined || conversation.running.value || conversation.awaiting.value) return;
      backlog.value = rest;
      untracked(() => conversation.ask(next));
    }),
  ];

  async function changeIdentity(): Promise<void> {
    identity = host.identity;
    if (await session.identify()) {
      conversation.clear();
      conversation.draft.value = '';
    }
    if (started.value) void conversation.sync();
  }

  return {
    ...words,
    options,
    theme,
    started,
    isInline,
    frame,
    conversation,
    config: session.config,

    send(text: string): void {
      frame.open();
      backlog.value = [...backlog.value, String(text ?? '')];
    },

    update(): void {
      const { open } = host.options;
      if (open !== options.value.open) (open ? frame.show : frame.close)();
      options.value = host.options;
      onPage.value = host.element.isConnected;
      if (host.identity !== identity) void changeIdentity();
    },

    dispose(): void {
      for (const dispose of disposers) dispose();
    },
  };
}
