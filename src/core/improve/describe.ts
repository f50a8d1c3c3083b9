import { structuredPatch } from 'diff';
import { count, duration } from '../format';
import { withoutSecrets } from '../prompt/secrets';
import { normalizeLineEnds } from '../source';
import { metricDifference, metricInterval, metricName, metricTitle, metricValue } from '../tasks/metricNames';
import type { BestSoFar, Improvement } from './searchPlan';

// The words for a search, in the terminal and the editor alike.

export interface ImprovementWords {
  verdict: string;
  method: string;
  changes: { description: string; gain: string }[];
  /** What the gains are in, as in "points". */
  gainTitle: string;
  notes: string[];
}

const endings: Record<Improvement['stoppedBy'], string> = {
  time: 'The time ran out. A longer search may find more.',
  requests: 'It stopped at the limit on requests.',
  cancel: 'It was stopped early.',
  done: 'It had nothing more to try.',
};

export function describeImprovement(found: Improvement): ImprovementWords {
  const { metric, rows, before, after, afterInterval, rejected, changes, source } = found;
  const value = (figure: number | null) => metricValue(metric, figure);
  const range = afterInterval ? ` (95% interval ${metricInterval(metric, afterInterval)})` : '';
  const closest =
    rejected === null
      ? `${metricTitle(metric)} stays at ${value(before)}.`
      : `The best candidate got ${value(rejected)} against ${value(before)} in ${metricName(metric)}${rejected > (before ?? 0) ? `, which could be chance on ${count(rows, 'row')}` : ''}.`;
  const requests = found.requests ? `, with ${count(found.requests, 'request')}` : '';
  return {
    verdict: changes.length
      ? `${metricTitle(metric)} goes from ${value(before)} to ${value(after)}${range}.`
      : `Nothing was clearly better, so there is no change to offer. ${closest}`,
    method:
      `These figures are on ${count(rows, 'row')} of ${source}, which had no part in choosing the prompt that they measure. ` +
      `The search tried ${count(found.candidates, 'candidate')} on ${count(found.choosingRows, 'row')}, in ${duration(found.seconds)}${requests}. ${endings[found.stoppedBy]}`,
    changes: changes.map(({ description, gain }) => ({ description, gain: metricDifference(metric, gain) })),
    gainTitle: metric.name === 'accuracy' ? 'Gain in points' : `Gain in ${metricName(metric)}`,
    notes: found.notes,
  };
}

export function describeBest({ metric, rows, before, value, descriptions }: BestSoFar): string {
  const on = `on the ${count(rows, 'row')} used to choose among candidates`;
  return descriptions.length
    ? `Best so far: ${metricName(metric)} ${metricValue(metric, value)}, up from ${metricValue(metric, before)}, ${on}.`
    : `The prompt as it is: ${metricName(metric)} ${metricValue(metric, before)} ${on}.`;
}

/** The changed parts with the lines around them. Each line begins with a space, "+" or "-". */
export function differenceOf(before: string, after: string): string[][] {
  const [first, second] = [before, after].map(
    (text) => `${withoutSecrets(normalizeLineEnds(text)).trimEnd()}\n`,
  );
  return structuredPatch('', '', first!, second!, '', '', { context: 3 }).hunks.map(({ lines }) => lines);
}
