export default {
  copy: 'Copy',
  copied: 'Copied',
  queued: 'Waiting for a free place…',
  thinking: 'Thinking…',
  stillThinking: 'Still thinking…',
  thinkingLong: 'Taking the time to get this right…',
  delayed: 'The assistant is slow to respond. Still trying…',
  reconnecting: 'Reconnecting…',
  stopped: 'Stopped.',
  truncated: 'This answer was cut short.',
};
