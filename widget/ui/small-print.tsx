import { useChat, useStrings } from './context.ts';

export function SmallPrint() {
  const { conversation, config, options } = useChat();
  const { disclaimer, privacy, talkToPerson } = useStrings();
  const { privacyUrl } = options.value;
  const { contact } = conversation;

  function askForPerson() {
    if (!contact.value || contact.value.sentAfter !== undefined) contact.value = {};
  }

  return (
    <p class="small-print">
      {disclaimer}{' '}
      {privacyUrl && (
        <a href={privacyUrl} target="_blank" rel="noopener">
          {privacy}
        </a>
      )}{' '}
      {config.value?.features.handoff && !conversation.hasPerson.value && (
        <button type="button" onClick={askForPerson}>
          {talkToPerson}
        </button>
      )}
    </p>
  );
}
