import type { Span } from '../source';

/** Why a reply gave no label, as a row shows it after "The reply". */
export const unparsedReasons = {
  empty: 'is empty',
  refused: 'was refused or filtered by the server',
  onlyThinking: 'has thinking and no answer',
  cutOff: 'was cut off before a clear answer',
  tooLong: 'is longer than the limit',
  noMatch: 'does not match answer.pattern',
  noField: 'has no JSON with answer.field',
  noObject: 'has no JSON object with these fields',
  brokenJson: 'is not valid JSON',
  wrongList: 'is not a list of one answer for each row, in order',
  noLabel: 'names no label',
  otherAnswer: 'gives an answer that is not a label',
  twoLabels: 'names two labels',
  denied: 'denies the label',
  hedged: 'hedges the label',
  unclear: 'mentions a label without giving it as the answer',
};

export type UnparsedReason = keyof typeof unparsedReasons;

/** A label, and where its answer is written. */
export interface Found extends Span {
  label: string;
}

/** What one part of a reply says. `frame` takes in what announces the answer, such as "Score:". */
export type Statement =
  { found: Found; frame?: Span; reason?: never } | { found?: never; reason: UnparsedReason };

/** What several parts say together. Undefined if there are none. */
export function agreed(statements: Statement[]): Statement | undefined {
  const labels = new Set(statements.flatMap(({ found }) => found?.label ?? []));
  if (labels.size > 1) return { reason: 'twoLabels' };
  return statements.find(({ reason }) => reason) ?? statements.at(-1);
}
