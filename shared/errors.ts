/** Every error code, with the HTTP status that carries it when a request is refused. */
export const ERROR_STATUS = {
  bad_request: 400,
  unauthorized: 401,
  origin_not_allowed: 403,
  challenge_failed: 403,
  not_found: 404,
  busy: 409,
  too_long: 413,
  rate_limited: 429,
  budget_exhausted: 429,
  conversation_full: 409,
  content_filtered: 400,
  model_unavailable: 503,
  misconfigured: 503,
  paused: 503,
  internal: 500,
} as const;

export type ErrorCode = keyof typeof ERROR_STATUS;

/** Why an answer failed. */
export interface AnswerError {
  code: ErrorCode;
  retryable: boolean;
}

/** The body of every HTTP failure. */
export interface ErrorBody {
  error: {
    code: ErrorCode;
    /** In English, for the developer. Clients word the code for the visitor themselves. */
    message: string;
    /** On a 401: the JWT was refused, and the conversation's token may still be good. */
    reason?: 'identity';
  };
}
