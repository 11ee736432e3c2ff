import { useChat, useStrings } from './context.ts';
import { Icon } from './icon.tsx';

export function Welcome() {
  const { conversation, options, frame } = useChat();
  const { greeting } = useStrings();
  const suggestions = (options.value.suggestions ?? []).map((item) => String(item).trim()).filter(Boolean);

  function ask(text: string) {
    conversation.ask(text);
    frame.focus();
  }

  return (
    <>
      {greeting && (
        <p class="greeting" dir="auto">
          {greeting}
        </p>
      )}
      {conversation.messages.value.length === 0 && suggestions.length > 0 && (
        <div class="suggestions">
          {suggestions.map((text) => (
            <button key={text} type="button" onClick={() => ask(text)}>
              <span dir="auto">{text}</span>
              <Icon name="up" />
            </button>
          ))}
        </div>
      )}
    </>
  );
}
