import type { StoredEntry } from '../../conversation/store.ts';
import { allFeedback, type PastTurn } from '../../conversation/turn/record.ts';
import { counted, dollars, MARK_NAMES, moment } from './format.ts';
import { Action, Page } from './layout.tsx';
import { Rounds } from './rounds.tsx';

interface ConversationProps {
  id: string;
  turns: readonly PastTurn[];
  entries: readonly StoredEntry[];
}

export function ConversationPage({ id, turns, entries }: ConversationProps) {
  const entriesByTurn = Map.groupBy(entries, ({ turn }) => turn);
  const cost = entries.reduce((sum, { notes }) => sum + (notes.costMicroUsd ?? 0), 0);
  const { ownerId, expiresAt = 0 } = turns.at(-1) ?? {};
  const facts = [
    counted(turns.length, 'turn'),
    dollars(cost),
    ownerId && `signed in as ${ownerId}`,
    `kept until ${moment(expiresAt)}`,
  ];

  return (
    <Page title="Conversation" section="Conversations" narrow>
      <div class="heading">
        <h1>Conversation</h1>
        <a class="button" href={`/admin/conversations/${id}/export`}>
          Export
        </a>
        <details class="delete">
          <summary class="button">Delete…</summary>
          <Action path={`/admin/conversations/${id}/delete`} label="Delete for good" kind="danger" />
        </details>
      </div>
      <p class="muted">{facts.filter(Boolean).join(' · ')}</p>
      {turns.map((turn) => (
        <Turn turn={turn} entries={entriesByTurn.get(turn.number) ?? []} />
      ))}
    </Page>
  );
}

function Turn({ turn, entries: [question, ...rest] }: { turn: PastTurn; entries: StoredEntry[] }) {
  const { number, askedAt, status, error, handedOff } = turn;
  return (
    <section class="card">
      <div class="spread">
        <h2>Turn {number}</h2>
        <span class="muted">{moment(askedAt)}</span>
      </div>
      <p class="question" dir="auto">
        {question?.shown}
      </p>
      <Rounds entries={rest} />
      <p class="tags">
        {status !== 'done' && <span class="tag">{error ? `Failed: ${error.code}` : status}</span>}
        {handedOff && <span class="tag">{MARK_NAMES.handed_off}</span>}
        {allFeedback(turn).map(({ rating, comment }) => (
          <>
            {rating === 'up' ? (
              <span class="tag good">Thumbs up</span>
            ) : (
              <span class="tag">{MARK_NAMES.thumbs_down}</span>
            )}
            {comment && <q dir="auto">{comment}</q>}
          </>
        ))}
      </p>
    </section>
  );
}
