import type { ActionOutcome } from '../../../shared/protocol.ts';
import type { Inspection } from '../../conversation/conversation.ts';
import type { Handoff, StoredEntry } from '../../conversation/store.ts';
import type { Feedback, PastTurn } from '../../conversation/turn/record.ts';
import { actionsOf } from '../../conversation/view.ts';
import { moment } from '../../time.ts';
import { whyItFailed } from './cause-words.ts';
import { counted, dollars, MARK_NAMES } from './format.ts';
import { Action, Page } from './layout.tsx';
import { WriteTheAnswer } from './notes.tsx';
import { Rounds } from './rounds.tsx';

const OUTCOMES: Record<ActionOutcome, string> = {
  done: 'Done',
  declined: 'Declined',
  failed: 'Failed',
  unknown: 'Unknown: check whether it happened',
};

export function ConversationPage({
  id,
  turns,
  entries,
  handoffs,
  userId,
  expiresAt = 0,
}: Inspection & { id: string }) {
  const entriesByTurn = Map.groupBy(entries, ({ turn }) => turn);
  const cost = entries.reduce((sum, { notes }) => sum + (notes.costMicroUsd ?? 0), 0);
  const facts = [
    counted(turns.length, 'turn'),
    dollars(cost),
    userId && `signed in as ${userId}`,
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
      {handoffs.map((handoff) => (
        <HandoffCard {...handoff} />
      ))}
      {turns.map((turn) => (
        <Turn id={id} turn={turn} entries={entriesByTurn.get(turn.number) ?? []} />
      ))}
    </Page>
  );
}

function HandoffCard({ id, email, question, sentAt, deliveredAt }: Handoff) {
  return (
    <section class="card">
      <div class="spread">
        <h2>Message for you</h2>
        <span class="muted">{moment(sentAt)}</span>
      </div>
      <p class="question" dir="auto">
        {question}
      </p>
      <p class="tags">
        <a href={`mailto:${encodeURIComponent(email).replace('%40', '@')}`}>{email}</a>
        {deliveredAt ? (
          <span class="tag good">Delivered to your webhook</span>
        ) : (
          <span class="tag">Not delivered to your webhook</span>
        )}
      </p>
      <p class="muted">{id}</p>
    </section>
  );
}

function Turn({
  id,
  turn,
  entries: [question, ...rest],
}: {
  id: string;
  turn: PastTurn;
  entries: StoredEntry[];
}) {
  const { number, askedAt, status, handedOff, feedback, earlierFeedback = [] } = turn;
  const failure = whyItFailed(turn);
  const lastReplaced = rest.findLast(({ aside }) => aside === 'replaced')?.seq;
  const feedbackOn = (round: StoredEntry[]) =>
    earlierFeedback
      .filter(({ lastSeq = lastReplaced }) => round.some(({ seq }) => seq === lastSeq))
      .map((earlier) => <Rating {...earlier} />);

  return (
    <section class="card" id={`turn-${number}`}>
      <div class="spread">
        <h2>Turn {number}</h2>
        <span class="muted">{moment(askedAt)}</span>
      </div>
      <p class="question" dir="auto">
        {question?.shown}
      </p>
      {question?.notes.offered && (
        <details>
          <summary>Sent with it: {counted(question.notes.offered.length, 'passage')} from your site</summary>
          <pre>{JSON.parse(question.json).content}</pre>
        </details>
      )}
      <Rounds entries={rest} under={feedbackOn} />
      {actionsOf(turn, rest).map(({ summary, outcome }) => (
        <p class="tags">
          <span class={outcome === 'done' ? 'tag good' : 'tag'}>{OUTCOMES[outcome]}</span>
          <span dir="auto">{summary.replaceAll('\n', ' · ')}</span>
        </p>
      ))}
      {failure && <p class="warning">Failed. {failure}</p>}
      <p class="tags">
        {status !== 'done' && !failure && <span class="tag">{status}</span>}
        {handedOff && <span class="tag">{MARK_NAMES.handed_off}</span>}
      </p>
      {feedback && <Rating {...feedback} />}
      <div class="tags">
        <WriteTheAnswer conversationId={id} turn={number} />
      </div>
    </section>
  );
}

function Rating({ rating, comment }: Feedback) {
  return (
    <p class="tags">
      {rating === 'up' ? (
        <span class="tag good">Thumbs up</span>
      ) : (
        <span class="tag">{MARK_NAMES.thumbs_down}</span>
      )}
      {comment && <q dir="auto">{comment}</q>}
    </p>
  );
}
