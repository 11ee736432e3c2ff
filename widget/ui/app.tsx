import { useSignalEffect } from '@preact/signals';
import { Announcer } from './announcer.tsx';
import { type Shell, ShellContext } from './context.ts';
import { Panel } from './panel.tsx';

export function App({ shell, launcher }: { shell: Shell; launcher: HTMLElement }) {
  const { chat } = shell;
  const { isOpen, isUnread } = chat.frame;

  useSignalEffect(() => {
    launcher.ariaExpanded = String(isOpen.value);
    launcher.classList.toggle('unread', isUnread.value);
    launcher.title = isUnread.value ? chat.strings.value.unread : '';
  });

  return (
    <ShellContext.Provider value={shell}>
      {chat.started.value && !chat.loading.value && <Panel />}
      <Announcer key={chat.person()} />
    </ShellContext.Provider>
  );
}
