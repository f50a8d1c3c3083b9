import type { Agreement } from '../data/agreement';
import { count, percent, ratio } from '../format';
import { quote, quoteAll } from '../names';
import { describeRows } from '../results/describe';
import { leastRowsToMeasure } from '../results/figures';
import type { Inspection } from './inspect';

// The words that the terminal and the editor both use for a dataset.

export function isRare({ evaluated }: Inspection['labels'][number]): boolean {
  return evaluated < leastRowsToMeasure;
}

export function describeSize({ counts, columns }: Inspection): string {
  if (columns.some(({ role }) => role === 'gold'))
    return describeRows(counts, [], `${count(counts.planned)} to evaluate`);
  return describeRows({ ...counts, withoutGold: 0, planned: counts.withoutGold }, [], 'no gold column');
}

export function describeRepeats({ repeats: { texts, rows, conflicting }, labels }: Inspection): string {
  if (texts === 0) return 'No text is repeated.';
  const conflicts = labels.length
    ? ` ${conflicting ? count(conflicting) : 'None'} of them ${conflicting > 1 ? 'have' : 'has'} conflicting labels.`
    : '';
  return `${count(texts, 'text')} ${texts === 1 ? 'is' : 'are'} repeated, in ${count(rows, 'row')}.${conflicts}`;
}

export function describeAgreement({ rows, raters, unanimous, pairwise, alpha }: Agreement): string {
  return (
    `Up to ${raters} raters a row. Two of them agree ${percent(pairwise)} of the time, and all on ${count(unanimous)} of ${count(rows, 'row')}. ` +
    `Krippendorff's alpha is ${ratio(alpha)}, where 1 is full agreement and 0 is chance.`
  );
}

export function cautionsAbout({ labels, warnings, isGoldGuessed, settings }: Inspection): string[] {
  const rare = labels.filter(isRare).map(({ name }) => name);
  return [
    ...(isGoldGuessed
      ? [`${quote(settings.label[0]!)} looks like the gold column. A prompt needs it in data.label.`]
      : []),
    ...warnings,
    ...(rare.length
      ? [
          `Too rare to measure, with under ${leastRowsToMeasure} rows to evaluate: ${quoteAll(rare)}. Such a label's recall can be off by 20 points or more.`,
        ]
      : []),
  ];
}
