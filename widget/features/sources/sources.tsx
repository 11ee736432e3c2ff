import type { Source } from '../../../shared/protocol.ts';
import { useStrings } from '../../ui/context.ts';
import { Icon } from '../../ui/icon.tsx';

export { default as css } from './sources.css?inline';

export function Sources({ sources }: { sources: Source[] }) {
  return (
    <ul class="sources" aria-label={useStrings().sources}>
      {sources.map(({ url, title, heading }) => (
        <li key={url}>
          <a
            href={url}
            target={`${url}/`.startsWith(`${location.origin}/`) ? undefined : '_blank'}
            rel="noopener noreferrer"
          >
            <Icon name="page" />
            <span dir="auto">
              <b>{heading || title}</b> {heading && heading !== title && title}
            </span>
          </a>
        </li>
      ))}
    </ul>
  );
}
