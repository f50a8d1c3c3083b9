import { group as groupBy } from 'd3-array';
import { count, percent } from '../format';
import { intervalOf } from '../statistics/interval';
import { shareOfRight } from '../statistics/statistic';
import { wilsonInterval } from '../statistics/wilson';

// How wide the 95% interval of accuracy is with the rows that are labelled, and what more rows would make of it.

interface Prospect {
  /** The group of each labelled row that is evaluated. */
  evaluated: number[];
  /** The same for the rows to come, in their order. Undefined for one that falls in another part. */
  coming: (number | undefined)[];
  limit?: number;
  /** That of the last run, if there is one. */
  accuracy?: number;
}

interface Forecast {
  /** How many rows an evaluation takes now. */
  rows: number;
  /** Half of the interval's width. Absent without rows. */
  margin?: number;
  /** Absent if no row to come would be evaluated. */
  next?: { more: number; rows: number; margin: number };
}

const goals = [0.15, 0.1, 0.07, 0.05, 0.04, 0.03, 0.02, 0.015, 0.01];
/** A goal that is nearer than this share of the margin would not show after rounding. */
const leastGain = 0.02;
const widestAccuracy = 0.5;

const halfOf = ([low, high]: [number, number]) => (high - low) / 2;

export function forecastOf({
  evaluated,
  coming,
  limit = Infinity,
  accuracy = widestAccuracy,
}: Prospect): Forecast {
  const groups = evaluated.slice(0, limit);
  const rows = groups.length;
  const margin = rows ? marginOf(groups, accuracy) : undefined;
  // The goal only chooses how far to look, so it can leave groups out. The margin that is reported does not.
  const plainMargin = (size: number) => (size ? halfOf(wilsonInterval(accuracy * size, size)) : Infinity);
  const goal = goals.find((one) => one < plainMargin(rows) * (1 - leastGain)) ?? 0;
  let more = 0;
  for (const [place, group] of coming.entries()) {
    if (groups.length >= limit || plainMargin(groups.length) <= goal) break;
    if (group === undefined) continue;
    groups.push(group);
    more = place + 1;
  }
  const next = more ? { more, rows: groups.length, margin: marginOf(groups, accuracy) } : undefined;
  return { rows, margin, next };
}

/** The rows of a group are taken to be right or wrong together, as copies of a text are. */
function marginOf(groups: number[], accuracy: number): number {
  const members = [...groupBy(groups, (group) => group).values()];
  if (members.length === groups.length)
    return halfOf(wilsonInterval(accuracy * groups.length, groups.length));
  let [seen, right] = [0, 0];
  const terms = members.flatMap((own) => {
    seen += own.length;
    const isRight = right + own.length / 2 <= accuracy * seen;
    if (isRight) right += own.length;
    return own.map(() => shareOfRight.termsOf(isRight));
  });
  return halfOf(intervalOf(shareOfRight, terms, members.flat())!);
}

const inPoints = (margin: number) => `±${(100 * margin).toFixed(1)} points`;

/** `part` is the one that is evaluated, if there is a split. */
export function describeForecast(prospect: Prospect, part?: string): string[] {
  const { rows, margin, next } = forecastOf(prospect);
  const noun = part ? `${part} row` : 'row';
  const sentences = [];
  if (margin !== undefined)
    sentences.push(`With ${count(rows, noun)}, the 95% interval of accuracy is about ${inPoints(margin)}.`);
  if (next && inPoints(next.margin) !== inPoints(margin ?? 1) && next.margin < (margin ?? 1)) {
    const effect = margin === undefined ? 'give accuracy a 95% interval of about' : 'narrow it to';
    const amount = count(next.more, margin === undefined ? 'row' : 'more row');
    const total = part ? `, with ${count(next.rows, noun)}` : '';
    sentences.push(`Labelling ${amount} would ${effect} ${inPoints(next.margin)}${total}.`);
  }
  if (rows === prospect.limit)
    sentences.push('More labels will not narrow it, since data.limit allows no more rows.');
  if (sentences.length)
    sentences.push(
      prospect.accuracy === undefined
        ? 'That is for an accuracy of 50%, where the interval is widest.'
        : `That is for an accuracy of ${percent(prospect.accuracy, 0)}, as in the last run.`,
    );
  return sentences;
}
