import type { Action, ActionOutcome, Message } from '../../../shared/protocol.ts';
import en from '../../locales/en/actions.ts';
import { useStrings } from '../../ui/context.ts';
import { Icon, type IconName } from '../../ui/icon.tsx';

const ALERT = 'M12 5v9M12 18.5v.5';
const ICONS: Record<string, IconName> = { done: 'check', declined: 'close', failed: 'close' };

const OUTCOMES = {
  done: 'actionDone',
  declined: 'actionDeclined',
  failed: 'actionFailed',
  unknown: 'actionUnknown',
} as const;

function wordOutcome(strings: typeof en, outcome: ActionOutcome): string {
  return strings[OUTCOMES[outcome] ?? OUTCOMES.unknown];
}

/** What the tools did. It stays, however the answer ends. */
export function ActionLines({ actions }: { actions: Action[] }) {
  const strings = useStrings(en);
  return (
    <ul class="action-lines">
      {actions.map(({ summary, outcome }, place) => (
        <li key={place} class={outcome}>
          <Icon name={ICONS[outcome] ?? ALERT} />
          <p>
            <b>{wordOutcome(strings, outcome)}</b> <span dir="auto">{summary.replaceAll('\n', ' · ')}</span>
          </p>
        </li>
      ))}
    </ul>
  );
}

/** The lines and the question, for a screen reader. */
export function SpokenActions({ actions = [], confirmation }: Message) {
  const strings = useStrings(en);
  const lines = actions.map(({ summary, outcome }) => ` ${wordOutcome(strings, outcome)}: ${summary}.`);
  return lines.join('') + (confirmation ? ` ${strings.confirmTitle} ${confirmation.summary}` : '');
}
