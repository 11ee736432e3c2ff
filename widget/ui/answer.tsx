import type { Message } from '../../shared/protocol.ts';
import { ActionLines } from './action-lines.tsx';
import { Activity } from './activity.tsx';
import { AnswerText } from './answer-text.tsx';
import { AnswerTools } from './answer-tools.tsx';
import { ConfirmationCard } from './confirmation.tsx';
import { useChat, useStrings } from './context.ts';
import { markdown } from './load-markdown.ts';
import { Notice } from './notice.tsx';
import { Sources } from './sources.tsx';

export function Answer({ message, isLast }: { message: Message; isLast: boolean }) {
  const { conversation } = useChat();
  const strings = useStrings();
  const { status, error, actions, sources, confirmation, truncated } = message;
  const isStyled = markdown.value !== undefined;

  return (
    <div class="answer">
      <span class="unseen">{strings.subtitle}</span>
      <AnswerText text={message.text} running={status === 'running'} />
      {actions && <ActionLines actions={actions} />}
      {status === 'running' && <Activity />}
      {isStyled && confirmation && <ConfirmationCard {...confirmation} />}
      {(truncated || status === 'stopped') && (
        <p class="note">{truncated ? strings.truncated : strings.stopped}</p>
      )}
      {isStyled && sources && <Sources sources={sources} />}
      {error && (
        <Notice
          code={error.code}
          retry={isLast && error.retryable ? conversation.retry : undefined}
          offersHelp={isLast && !conversation.problem.value}
        />
      )}
      {isStyled && (status === 'done' || status === 'stopped') && (
        <AnswerTools key={`${message.id}${isLast}`} message={message} isLast={isLast} />
      )}
    </div>
  );
}
