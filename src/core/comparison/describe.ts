import { count, percent } from '../format';
import { describeGeneration, describeModel, describeSample } from '../runs/describe';
import type { RunHeader } from '../runs/run';
import { describeSpannedModels, markOfSpannedModels, notesOnSpannedModels } from '../runs/serverModels';
import type { Comparison } from './compare';

// The words that the terminal and the editor both use for a comparison.

/** A difference of shares in points, with its sign. Rounding never hides which side of zero it is on. */
export function signedPoints(difference: number, digits = 1): string {
  if (difference === 0) return '0';
  const size = Math.abs(100 * difference);
  return (
    (difference > 0 ? '+' : '−') +
    (Number(size.toFixed(digits)) === 0 ? size.toPrecision(1) : size.toFixed(digits))
  );
}

/** Never rounded up to the bound that it is under. */
export function describeP(pValue: number): string {
  if (pValue < 0.001) return 'p < 0.001';
  return `p = ${pValue < 0.05 ? Math.min(pValue, 0.049).toFixed(3) : pValue.toFixed(2)}`;
}

export function describeVerdict(comparison: Comparison): string {
  return verdictInWords(comparison) + markOfSpannedModels(comparison.spannedModels);
}

function verdictInWords({ verdict, disagreed, isUnfair, decidedByFailures, failed }: Comparison): string {
  if (isUnfair) return 'Not a fair comparison';
  if (decidedByFailures) {
    const cause = failed.some(Boolean) ? 'rows failed' : 'replies were empty';
    return `${verdict === 'worse' ? 'Worse' : 'Different'} only because ${cause}`;
  }
  return disagreed === 0 ? 'The same predictions' : verdict[0]!.toUpperCase() + verdict.slice(1);
}

/** For two runs without a comparison. */
export function whyNoVerdict(shared: number): string {
  const amount = shared ? `only ${count(shared, 'row')}, which is too few to compare` : 'no row';
  return `The runs share ${amount}. A row is known by its cells, and by data.id where that is set, so one whose text has changed is another row.`;
}

export function describeDifference({
  rows,
  accuracy,
  difference,
  interval,
  pValue,
  disagreed,
}: Comparison): string {
  if (disagreed === 0) return `No prediction differs on the ${count(rows, 'row')} that they share.`;
  const [low, high] = interval.map((end) => signedPoints(end));
  return `From ${percent(accuracy[0])} to ${percent(accuracy[1])} on ${count(rows, 'row')}: ${signedPoints(difference)} points (95% interval ${low!} to ${high!}, ${describeP(pValue)}).`;
}

/** Short enough for a CodeLens. `other` names the other run, or is empty. */
export function describeChange(comparison: Comparison, other = 'the last run'): string {
  return changeInWords(comparison, other) + markOfSpannedModels(comparison.spannedModels);
}

function changeInWords(
  { verdict, difference, disagreed, decidedByFailures }: Comparison,
  other: string,
): string {
  return disagreed === 0
    ? `the same${other && ` as ${other}`}`
    : `${signedPoints(difference, 0)}${other && ` on ${other}`}: ${decidedByFailures ? 'decided by failed rows' : verdict}`;
}

export function notesOn({
  rowsToTell,
  rows,
  unpaired,
  regraded,
  hasOtherLabels,
  isUnfair,
  failed,
  spannedModels,
}: Comparison): string[] {
  const roughly = (amount: number) => {
    const step = 10 ** Math.max(0, Math.floor(Math.log10(amount)) - 1);
    return Math.ceil(amount / step) * step;
  };
  return [
    ...notesOnSpannedModels(spannedModels),
    ...(isUnfair
      ? ['These rows were chosen for being mistakes, so almost any change looks like a gain on them.']
      : []),
    ...(rowsToTell
      ? [
          `If that difference is real, it would take about ${count(roughly(Math.max(rowsToTell, rows + 1)), 'row')} to tell.`,
        ]
      : []),
    ...(unpaired ? [`Left out: ${count(unpaired, 'row')} that only one run has.`] : []),
    ...(failed[0] + failed[1]
      ? [
          `Failed rows count as mistakes: ${count(failed[0])} in the first run, and ${count(failed[1])} in the second.`,
        ]
      : []),
    ...(regraded
      ? [`Gold changed on ${count(regraded, 'row')}, and both runs are judged by the newer.`]
      : []),
    ...(hasOtherLabels
      ? ['The runs have different labels, so one could not give answers that the other could.']
      : []),
  ];
}

/** For the run that another is compared with by itself. */
export function nameOfLast({ subset }: RunHeader): string {
  return subset === 'sample' ? 'the last sample' : 'the last run';
}

/** What differs between two runs, as a phrase each. */
export function changesBetween(first: RunHeader, second: RunHeader, comparison?: Comparison): string[] {
  const differ = (partOf: (header: RunHeader) => unknown) =>
    JSON.stringify(partOf(first)) !== JSON.stringify(partOf(second));
  const flags = ({ overrides, study }: RunHeader) => (study ? [] : overrides).join(', ');
  const rowSettings = ['label', 'where', 'relabel', 'clean', 'split', 'limit'] as const;
  const [before = '', after = ''] = [first, second].map(describeSample);
  const changes: [boolean, string][] = [
    [differ(flags) && flags(second) !== '', `the flags, which are ${flags(second)}`],
    [differ(flags) && flags(second) === '', `the flags, which were ${flags(first)}`],
    [!before && Boolean(after), `the rows, which are ${after}`],
    [Boolean(before) && !after, `the rows, which were ${before}`],
    ...rowSettings.map((key): [boolean, string] => [
      differ(({ settings }) => settings.data[key]) &&
        ![first, second].some((run) => flags(run).includes(`data.${key}`)),
      `data.${key}`,
    ]),
    [differ(({ prompt }) => prompt.fingerprint), 'the prompt, its labels or its examples'],
    [differ(({ model }) => model), `the model, which was ${describeModel(first.model)}`],
    [
      differ(({ settings }) => settings.answer),
      `the answer settings${describeGeneration(first) === describeGeneration(second) ? '' : `, which were: ${describeGeneration(first)?.toLowerCase() ?? 'scores'}`}`,
    ],
  ];
  if (comparison?.spannedModels) changes.push([true, describeSpannedModels(comparison.spannedModels)]);
  return changes.flatMap(([has, phrase]) => (has ? phrase : []));
}
