import { whereIn } from '../data/table';
import { baseName, count, percent, ratio } from '../format';
import type { Agreement } from '../gold/agreement';
import { quote, quoteAll } from '../names';
import { describeRows } from '../runs/describe';
import { leastRowsToMeasure } from '../tasks/figures';
import type { Inspection } from './inspect';

// The words that the terminal and the editor both use for a dataset.

export function isRare({ evaluated }: Inspection['labels'][number]): boolean {
  return evaluated < leastRowsToMeasure;
}

/** Why a row counts for no label, the most urgent first. */
export const unlabelledKinds = [
  ['wrongGold', 'Rows with wrong gold'],
  ['withoutGold', 'Rows without gold'],
  ['tied', 'Rows whose raters are tied'],
] as const;

export function hasGold({ columns }: Inspection): boolean {
  return columns.some(({ role }) => role === 'gold');
}

export function describeSize(inspection: Inspection): string {
  const { counts, unlabelled } = inspection;
  if (!hasGold(inspection))
    return describeRows({ ...counts, withoutGold: 0, planned: counts.withoutGold }, [], 'no gold column');
  const wrong = unlabelled.wrongGold.total;
  return describeRows(
    { ...counts, planned: counts.planned + wrong },
    [[wrong, 'with wrong gold']],
    `${count(counts.planned)} to evaluate`,
  );
}

export function describeRepeats({ repeats: { rows, commonest, conflicts }, labels }: Inspection): string {
  const [texts, conflicting] = [commonest.total, conflicts.total];
  if (texts === 0) return 'No text is repeated.';
  const ofThem = labels.length
    ? ` ${conflicting ? count(conflicting) : 'None'} of them ${conflicting > 1 ? 'have' : 'has'} conflicting labels.`
    : '';
  return `${count(texts, 'text')} ${texts === 1 ? 'is' : 'are'} repeated, in ${count(rows, 'row')}.${ofThem}`;
}

/** Each with its place in words, for where no link can lead to it. */
export function describeFaults({ faults, settings }: Inspection): string[] {
  return faults.map(({ message, place }) => {
    if (!place) return message;
    const file = place.file === settings.file ? '' : ` of ${baseName(place.file)}`;
    return `On ${whereIn(place.file, place.line)}${file}: ${message}`;
  });
}

export function describeAgreement({ rows, raters, unanimous, pairwise, alpha }: Agreement): string {
  return (
    `Up to ${raters} raters a row. Two of them agree ${percent(pairwise)} of the time, and all on ${count(unanimous)} of ${count(rows, 'row')}. ` +
    `Krippendorff's alpha is ${ratio(alpha)}, where 1 is full agreement and 0 is chance.`
  );
}

export function cautionsAbout({ labels, isGoldGuessed, settings }: Inspection): string[] {
  const rare = labels.filter(isRare).map(({ name }) => name);
  return [
    ...(isGoldGuessed
      ? [`${quote(settings.label[0]!)} looks like the gold column. A prompt needs it in data.label.`]
      : []),
    ...(rare.length
      ? [
          `Too rare to measure, with under ${leastRowsToMeasure} rows to evaluate: ${quoteAll(rare)}. Such a label's recall can be off by 20 points or more.`,
        ]
      : []),
  ];
}
