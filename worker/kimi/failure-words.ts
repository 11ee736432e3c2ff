import type { Failure } from './failure.ts';

/** For the owner: what happened, and what to do about it. */
export const FAILURE_WORDS: Record<Failure, string> = {
  aborted: 'The visitor stopped the answer.',
  unreachable: 'Moonshot could not be reached. If this goes on, check MOONSHOT_BASE_URL.',
  stalled: 'Moonshot went silent for longer than MODEL_IDLE_TIMEOUT_SECONDS.',
  cut: "Moonshot's reply broke off before its end.",
  overloaded: 'Moonshot was overloaded, or had a fault of its own.',
  rate_limited:
    "Moonshot's rate limit was reached. Lower MAX_CONCURRENT_REQUESTS, or move to a higher tier: a site needs the $10 one.",
  daily_limit: "The Moonshot account's daily token limit was reached. A higher tier lifts it.",
  no_balance: 'The Moonshot account has no balance left. The chat cannot answer until it is topped up.',
  bad_key:
    'Moonshot refused MOONSHOT_API_KEY. A key works only where it was issued: set MOONSHOT_BASE_URL to https://api.moonshot.ai/v1 for the international platform, or https://api.moonshot.cn/v1 for the Chinese one.',
  unknown_model: 'Moonshot does not offer MODEL to this account, or MOONSHOT_BASE_URL is wrong.',
  filtered: "Moonshot's content filter refused a message.",
  too_many_tokens: 'A conversation was too long for the model. Lower MAX_CONVERSATION_TOKENS.',
  bad_history: "Moonshot refused a message in a conversation's history.",
  bad_request: "Moonshot refused a request as invalid. The doctor command checks the tools' schemas.",
};
