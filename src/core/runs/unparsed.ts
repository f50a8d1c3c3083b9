import { tally } from '../counting';
import { count } from '../format';
import { quote } from '../names';
import { whyUnparsed } from '../replies/whyUnparsed';
import { hasOneLabel } from '../tasks/task';
import type { JudgedRow } from './judge';
import { taskOf, type RunHeader } from './run';

// These replies had something to say, and another form would have been read.
const curable = ['noLabel', 'otherAnswer', 'twoLabels', 'denied', 'hedged', 'unclear', 'noObject'];

/** Why rows' replies gave no label, the commonest reason first. Empty if all gave one. */
export function noteOnUnparsed(header: RunHeader, judged: readonly JudgedRow[]): string[] {
  const unread = judged.filter(({ isUnread, replies }) => isUnread && replies);
  // Refusals have a note of their own.
  if (unread.every(({ replies }) => replies!.every(({ reason }) => reason === 'refused'))) return [];
  const reasons = [...tally(unread.map(whyUnparsed))]
    .sort((a, b) => b[1] - a[1])
    .map(([why, rows]) => `${why!} (${count(rows)})`);
  const { pattern, field, rowsPerRequest } = header.settings.answer.generate ?? {};
  const isCurable =
    (pattern ?? field ?? rowsPerRequest) === undefined &&
    unread.some(({ replies }) => replies!.some(({ reason }) => curable.includes(reason!)));
  const model = quote(taskOf(header).expected(unread[0]!.gold));
  const form = hasOneLabel(header)
    ? `the label alone, or for a last line such as ${quote(`Answer: ${header.labels[0]!.answers[0]!}`)}`
    : `a reply such as ${model}, and nothing else`;
  const remedy = isCurable ? ` Ask for ${form}.` : '';
  const rows = `${count(unread.length, 'row')} ${unread.length === 1 ? 'is' : 'are'}`;
  return [`${rows} unparsed, because the reply ${reasons.join(', or ')}.${remedy}`];
}
