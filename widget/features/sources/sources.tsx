import type { Source } from '../../../shared/protocol.ts';
import en from '../../locales/en/sources.ts';
import { useStrings } from '../../ui/context.ts';
import { Icon } from '../../ui/icon.tsx';

export { default as css } from './sources.css?inline';

const PAGE = 'M13 3H8Q6 3 6 5v14q0 2 2 2h9q2 0 2-2V9zv6h6';

export function Sources({ sources }: { sources: Source[] }) {
  return (
    <ul class="sources" aria-label={useStrings(en).sources}>
      {sources.map(({ url, title, heading }) => (
        <li key={url}>
          <a
            href={url}
            target={`${url}/`.startsWith(`${location.origin}/`) ? undefined : '_blank'}
            rel="noopener noreferrer"
          >
            <Icon name={PAGE} />
            <span dir="auto">
              <b>{heading || title}</b> {heading && heading !== title && title}
            </span>
          </a>
        </li>
      ))}
    </ul>
  );
}
