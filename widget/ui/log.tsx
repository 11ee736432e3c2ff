import { useSignalEffect } from '@preact/signals';
import { Fragment } from 'preact';
import { useChat, useStrings } from './context.ts';
import { Answer, ContactOffer, HandedBack, Reply } from './features.tsx';
import { IconButton } from './icon.tsx';
import { Notice } from './notice.tsx';
import { useFollowEnd } from './use-follow-end.ts';
import { Welcome } from './welcome.tsx';

export function Log() {
  const { conversation, frame } = useChat();
  const strings = useStrings();
  const { scroller, isAway, toEnd } = useFollowEnd();
  const messages = conversation.messages.value;
  const problem = conversation.problems.current.value;

  useSignalEffect(() => {
    if (conversation.unsent.value || conversation.problems.current.value) toEnd();
  });

  return (
    <div class="log-frame">
      <div
        ref={scroller}
        class="log"
        part="log"
        role="log"
        aria-live="off"
        aria-label={strings.conversation}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so a keyboard must reach it.
        tabIndex={0}
      >
        <div class={`messages ${messages.length === 0 ? 'empty' : ''}`}>
          <Welcome />
          {/* Keyed by place: an answer is on show before the Worker has given it an id. */}
          {messages.map((message, place) => (
            <Fragment key={place}>
              {message.role === 'user' ? (
                <div class="question">
                  <span class="unseen">{strings.you}</span>
                  <div part="message user" dir="auto">
                    {message.text}
                  </div>
                </div>
              ) : message.author ? (
                <Reply {...message} />
              ) : (
                <Answer message={message} isLast={place === messages.length - 1} />
              )}
              {message.handedBack && <HandedBack />}
            </Fragment>
          ))}
          {problem && <Notice {...problem} role="alert" isCurrent />}
          <ContactOffer />
        </div>
      </div>
      {isAway.value && (
        <IconButton
          icon="down"
          class="to-end"
          label={strings.latest}
          onClick={() => {
            toEnd();
            frame.focus();
          }}
        />
      )}
    </div>
  );
}
