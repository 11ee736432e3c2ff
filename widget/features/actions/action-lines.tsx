import type { Action } from '../../../shared/protocol.ts';
import { wordOutcome } from '../../state/strings.ts';
import { useStrings } from '../../ui/context.ts';
import { Icon, type IconName } from '../../ui/icon.tsx';

const ALERT = 'M12 5v9M12 18.5v.5';
const ICONS: Record<string, IconName> = { done: 'check', declined: 'close', failed: 'close' };

/** What the tools did. It stays, however the answer ends. */
export function ActionLines({ actions }: { actions: Action[] }) {
  const strings = useStrings();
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
