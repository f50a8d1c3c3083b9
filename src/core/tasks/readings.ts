import { commonest } from '../counting';
import type { Answer, Reply } from '../models/answer';
import { valuesAt } from '../replies/jsonAnswer';
import { longestReply } from '../replies/limits';
import { jsonValuesIn, objectOpening, type JsonValue } from '../replies/looseJson';
import type { ReadReply } from '../replies/readReply';
import type { UnparsedReason } from '../replies/statement';
import { withoutThinking } from '../replies/thinking';
import type { Reading, ReadingRules } from './task';

// What reading a raw answer has in common for every task.

export const nothing: Reading = {
  predicted: null,
  isUnread: false,
  probabilities: null,
  confidence: null,
  labelMass: null,
  agreement: null,
};

/** In a vote, unreadable samples abstain, and the earliest sample breaks a tie. `keyOf` is equal for values that are the same. */
export function voteOn(replies: ReadReply[], keyOf = (value: string) => value): Partial<Reading> {
  const votes = replies.flatMap(({ found }) => found?.label ?? []);
  const [winner] = commonest(votes.map(keyOf));
  const [predicted, ...others] = votes.filter((vote) => keyOf(vote) === winner);
  if (predicted === undefined) return { replies };
  const agreement = replies.length > 1 ? (1 + others.length) / replies.length : null;
  return { replies, predicted, agreement, confidence: agreement };
}

/** Gives the value that a text says, or why it says none. */
export type TextReader = (text: string) => string | { reason: UnparsedReason };

interface Readers {
  text: TextReader;
  json: (value: JsonValue) => string | null;
  cell?: (cell: string) => string | null;
  scores?: (logProbabilities: (number | null)[]) => Partial<Reading>;
  keyOf?: (value: string) => string;
}

/** For a task whose answer is all of a reply, or all of what `answer.pattern` or `answer.field` picks from it. */
export function wholeReplyReader(
  { answer: plan }: ReadingRules,
  readers: Readers,
): (answer: Answer) => Reading {
  const { field, decoding } = plan.generate ?? {};
  const readReply = (reply: Reply): ReadReply => {
    const unread = (reason: UnparsedReason) => ({ reason, saidMore: reply.text !== '' });
    if (reply.isRefusal) return unread('refused');
    if (reply.text.length > longestReply) return unread('tooLong');
    const { text, offset, matchOrigin } = withoutThinking(reply.text);
    if (text === '' && (reply.thinking ?? reply.text).trim()) return unread('onlyThinking');
    if (text.trim() === '') return unread('empty');
    if (reply.match === null) return unread('noMatch');
    const [start, end] = reply.match?.map((place) => place + matchOrigin - offset) ?? [0, text.length];
    // What breaks off may have gone on, with another label or a longer value. A form is closed all the same.
    const isClosed = field !== undefined || (decoding?.form !== undefined && reply.probability !== undefined);
    if (reply.isCutOff && end === text.length && !isClosed) return unread('cutOff');
    const value =
      field === undefined ? readers.text(text.slice(start, end)) : valueAtPath(text, field, readers.json);
    if (typeof value !== 'string') return unread(value.reason);
    return { found: { label: value, start: offset + start!, end: offset + end! }, saidMore: false };
  };
  const read = (answer: Exclude<Answer, { kind: 'failed' }>): Partial<Reading> => {
    if (answer.kind === 'scores') return readers.scores?.(answer.logProbabilities) ?? {};
    if (answer.kind === 'cell') {
      const value = (readers.cell ?? readers.text)(answer.value);
      return { predicted: typeof value === 'string' ? value : null };
    }
    const vote = voteOn(answer.replies.map(readReply), readers.keyOf);
    return { ...vote, confidence: vote.confidence ?? answer.replies[0]!.probability ?? null };
  };
  return (answer) => {
    if (answer.kind === 'failed') return nothing;
    const reading = { ...nothing, ...read(answer) };
    return { ...reading, isUnread: reading.predicted === null };
  };
}

/** What a text's JSON objects all say at a dotted path. */
export function valueAtPath(text: string, path: string, read: Readers['json']): ReturnType<TextReader> {
  const objects = jsonValuesIn(text, objectOpening).filter((one) => one.kind === 'object' && one.isClosed);
  const [value, other] = new Set(objects.flatMap((object) => valuesAt(object, path)).map(read));
  if (value === undefined) return { reason: 'noField' };
  return other !== undefined ? { reason: 'twoLabels' } : (value ?? { reason: 'otherAnswer' });
}
