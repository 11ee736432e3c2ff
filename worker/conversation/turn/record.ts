import type { AnswerError } from '../../../shared/errors.ts';
import type { Confirmation, MessageStatus, Rating, Source } from '../../../shared/protocol.ts';
import type { User } from '../../agent/tool.ts';
import type { Progress } from '../../agent/turn.ts';

/** Who is asking. */
export interface Caller {
  conversationId: string;
  /** A keyed hash of the address. */
  visitor: string;
  user?: User;
}

/** A visitor's message and the state of its answer. It is stored as JSON: a change needs a migration. */
export interface TurnRecord {
  number: number;
  questionId: string;
  answerId: string;
  askedAt: number;
  /** The conversation is erased at its last turn's deadline. */
  expiresAt: number;
  /** The signed-in visitor to whom the conversation belongs from this turn on. */
  ownerId?: string;
  status: MessageStatus;
  sources?: Source[];
  truncated?: boolean;
  error?: AnswerError;
  feedback?: Feedback;
  /** On the answers that Retry replaced. A poor rating is the usual reason for one. */
  earlierFeedback?: Feedback[];
  /** The confirmations that were answered, so that a second click is known as one. */
  confirmed?: string[];
  /** The visitor sent the contact form after this turn. */
  handedOff?: boolean;
  /** Only while the turn is running or waiting. */
  work?: Work;
}

interface Feedback {
  rating: Rating;
  comment?: string;
}

export function allFeedback({ earlierFeedback = [], feedback }: Partial<TurnRecord>): Feedback[] {
  return feedback ? [...earlierFeedback, feedback] : earlierFeedback;
}

export type PastTurn = Omit<TurnRecord, 'work'>;

export interface Work {
  caller: Caller;
  progress: Progress;
  deadline: number;
  resumes: number;
  waiting?: Confirmation & { callKey: string; since: number };
}
