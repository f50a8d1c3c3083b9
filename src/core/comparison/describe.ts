import { count, shortRatio } from '../format';
import { quote } from '../names';
import { describeModel } from '../predictors/kinds/predictorFor';
import { describeGeneration, describeSample } from '../runs/describe';
import { areOnOtherParts, isFinalTest, type RunHeader } from '../runs/run';
import { describeSpannedModels, markOfSpannedModels, notesOnSpannedModels } from '../runs/serverModels';
import { taskKey } from '../tasks/kinds/taskFor';
import { metricDifference, metricTitle, metricValue } from '../tasks/metricNames';
import type { RecallFall } from '../tasks/task';
import type { Comparison } from './compare';
import { sharesEnoughRows } from './pairs';

// The words that the terminal and the editor both use for a comparison.

/** Never rounded up to the bound that it is under. */
export function describeP(pValue: number): string {
  if (pValue < 0.001) return 'p < 0.001';
  return `p = ${pValue < 0.05 ? Math.min(pValue, 0.049).toFixed(3) : pValue.toFixed(2)}`;
}

export function describeVerdict(comparison: Comparison): string {
  return verdictInWords(comparison) + markOfSpannedModels(comparison.spannedModels);
}

function verdictInWords(comparison: Comparison): string {
  const { verdict, disagreed, isUnfair, decidedByFailures, failed, recallFalls } = comparison;
  if (isUnfair) return 'Not a fair comparison';
  const falls = describeFalls(recallFalls);
  if (decidedByFailures) {
    const cause = failed.some(Boolean) ? 'rows failed' : 'replies were empty';
    return `${verdict === 'worse' ? 'Worse' : 'Different'} only because ${cause}${falls && `, but ${falls}`}`;
  }
  if (disagreed === 0) return 'The same predictions';
  const words = verdict[0]!.toUpperCase() + verdict.slice(1);
  if (!falls) return words;
  return verdict === 'worse' ? `${words}, and ${falls}` : `${words} in accuracy, but ${falls}`;
}

const mostNamedFalls = 3;

/** As in 'recall of "spam" fell from 0.68 to 0.00'. Empty if there is no fall. */
function describeFalls(falls: RecallFall[]): string {
  const named = falls
    .slice(0, mostNamedFalls)
    .map(
      ({ label, recall }, i) =>
        `${quote(label)}${i ? '' : ' fell'} from ${shortRatio(recall[0])} to ${shortRatio(recall[1])}`,
    );
  const more = falls.length > named.length ? [count(falls.length - named.length, 'more label')] : [];
  return falls.length ? `recall of ${[...named, ...more].join(', and of ')}` : '';
}

/** For two runs without a comparison. */
export function whyNoVerdict(shared: number, first: RunHeader, second: RunHeader): string {
  if (areOnOtherParts(first, second))
    return 'One run is on the dev part and the other on the test part. Compare two runs of one part.';
  if (taskKey(first) !== taskKey(second))
    return 'The runs have different tasks or fields, so their answers cannot be judged side by side.';
  if (sharesEnoughRows(shared, first.counts.planned, second.counts.planned))
    return 'Many rows now have a gold label that the earlier run did not have, so it could not have got them right.';
  const amount = shared ? `only ${count(shared, 'row')}, which is too few to compare` : 'no row';
  return `The runs share ${amount}. Assay matches rows by their cells, and by data.id if that is set. A row whose text has changed counts as a different row.`;
}

export function describeDifference(comparison: Comparison): string {
  const { rows, groups, metric, difference, interval, pValue, disagreed } = comparison;
  if (disagreed === 0) return `No prediction differs on the ${count(rows, 'row')} that they share.`;
  const [low, high] = interval.map((end) => metricDifference(metric, end));
  const [before, after] = metric.values.map((value) => metricValue(metric, value));
  const [from, unit] =
    metric.name === 'accuracy' ? ['From', ' points'] : [`${metricTitle(metric)} went from`, ''];
  const on = count(rows, 'row') + (groups < rows ? ` in ${count(groups, 'group')}` : '');
  return `${from} ${before!} to ${after!} on ${on}: ${metricDifference(metric, difference)}${unit} (95% interval ${low!} to ${high!}, ${describeP(pValue)}).`;
}

function changeInWords(comparison: Comparison, other: string): string {
  const { verdict, metric, difference, disagreed, decidedByFailures, recallFalls } = comparison;
  if (disagreed === 0) return `the same${other && ` as ${other}`}`;
  const amount = `${metricDifference(metric, difference, true)}${other && ` on ${other}`}`;
  if (decidedByFailures) return `${amount}: decided by failed rows`;
  const [fall, another] = recallFalls;
  if (!fall || verdict === 'worse') return `${amount}: ${verdict}`;
  return `${amount}, but ${another ? count(recallFalls.length, 'label') : fall.label.slice(0, 20)} got worse`;
}

/** Short enough for a CodeLens. `other` names the other run, or is empty. */
export function describeChange(comparison: Comparison, other = 'the last run'): string {
  return changeInWords(comparison, other) + markOfSpannedModels(comparison.spannedModels);
}

export function notesOn({
  rowsToTell,
  rows,
  unpaired,
  regraded,
  hasOtherLabels,
  isUnfair,
  failed,
  deferred,
  spannedModels,
  undefinedMetric,
}: Comparison): string[] {
  const roughly = (amount: number) => {
    const step = 10 ** Math.max(0, Math.floor(Math.log10(amount)) - 1);
    return Math.ceil(amount / step) * step;
  };
  return [
    ...notesOnSpannedModels(spannedModels),
    ...(undefinedMetric
      ? [`${metricTitle(undefinedMetric)} is undefined on these rows, so this compares accuracy.`]
      : []),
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
    ...(deferred[0] + deferred[1]
      ? [
          `Here deferred rows count as mistakes, so that deferring gains nothing: ${count(deferred[0])} in the first run, and ${count(deferred[1])} in the second.`,
        ]
      : []),
    ...(regraded
      ? [`Gold changed on ${count(regraded, 'row')}, and both runs are judged by the newer gold.`]
      : []),
    ...(hasOtherLabels
      ? ['The runs have different labels, so one could not give answers that the other could.']
      : []),
  ];
}

/** For the run that another is compared with by itself. */
export function nameOfLast(header: RunHeader): string {
  return header.subset === 'sample'
    ? 'the last sample'
    : isFinalTest(header)
      ? 'the last test'
      : 'the last run';
}

/** What differs between two runs, as a phrase each. */
export function changesBetween(first: RunHeader, second: RunHeader, comparison?: Comparison): string[] {
  const differ = (partOf: (header: RunHeader) => unknown) =>
    JSON.stringify(partOf(first)) !== JSON.stringify(partOf(second));
  const flags = ({ overrides, study }: RunHeader) => (study ? [] : overrides).join(', ');
  const rowSettings = [
    'label',
    'separator',
    'where',
    'relabel',
    'clean',
    'item',
    'group',
    'split',
    'limit',
  ] as const;
  const [before = '', after = ''] = [first, second].map(describeSample);
  const isOnlyLearning =
    differ(({ model }) => model.kind) && !differ(({ model }) => ('base' in model ? model.base : model));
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
    [
      differ(({ learning }) => learning?.id) &&
        !differ(({ model }) => model) &&
        !differ(({ prompt }) => prompt.fingerprint),
      'the rows that the readout learned from',
    ],
    [differ(({ settings, fitted }) => [settings.answer.thresholds, fitted?.thresholds]), 'the threshold'],
    [differ(({ settings }) => settings.answer.unsure), 'unsure'],
    [isOnlyLearning, `learn, which was ${first.model.kind === 'learned' ? 'on' : 'off'}`],
    [differ(({ model }) => model) && !isOnlyLearning, `the model, which was ${describeModel(first.model)}`],
    [
      // Which answers are finished follows from the other settings, and the first release finished more.
      differ(({ settings }) => ({
        ...settings.answer,
        onlyLikeliest: undefined,
        thresholds: undefined,
        unsure: undefined,
      })),
      `the answer settings${describeGeneration(first) === describeGeneration(second) ? '' : `, which were: ${describeGeneration(first)?.toLowerCase() ?? 'scores'}`}`,
    ],
  ];
  if (comparison?.spannedModels) changes.push([true, describeSpannedModels(comparison.spannedModels)]);
  return changes.flatMap(([has, phrase]) => (has ? phrase : []));
}
