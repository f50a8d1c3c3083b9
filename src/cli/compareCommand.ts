import { compareStoredRuns } from '../api/compare';
import type { Comparison } from '../core/comparison/compare';
import {
  changesBetween,
  describeDifference,
  describeVerdict,
  notesOn,
  whyNoVerdict,
} from '../core/comparison/describe';
import { isDisagreement, type Pair } from '../core/comparison/pairs';
import { textOf } from '../core/data/text';
import { inputError } from '../core/diagnostics';
import { count, noValue, ratio } from '../core/format';
import { describeModel } from '../core/predictors/kinds/predictorFor';
import { describeSample } from '../core/runs/describe';
import type { JudgedRow } from '../core/runs/judge';
import { statusOf, type RunHeader } from '../core/runs/run';
import { columnName, predictionOf, type Prediction } from '../core/tasks/single/confusion';
import { alignColumns, shorten } from '../report/columns';
import { comparisonFigures } from './comparisonJson';
import { nearestStore } from './runsCommand';
import { exitStatus, print, printJson, showDataset, showPath, warn } from './terminal';

const shownRows = 5;
const mostLabelsInFull = 20;

export async function compareCommand(
  firstId: string,
  secondId: string,
  flags: { json?: boolean },
): Promise<number> {
  const store = nearestStore().folder;
  const { first, second, comparison, pairs } = await compareStoredRuns([
    { store, runId: firstId },
    { store, runId: secondId },
  ]);
  if (!comparison)
    throw inputError(
      undefined,
      `There is no verdict. ${whyNoVerdict(pairs.length, first.header, second.header)}`,
    );
  for (const run of [first, second])
    if (statusOf(run) !== 'finished')
      warn(
        `Run ${run.header.id} is not complete (${statusOf(run)}), so only the rows that it reached are compared.`,
      );
  if (flags.json)
    printJson({
      runs: [first.header.id, second.header.id],
      ...comparisonFigures(comparison),
      changes: changesBetween(first.header, second.header, comparison),
    });
  else print(report(first.header, second.header, comparison, pairs));
  return exitStatus.done;
}

function report(
  first: RunHeader,
  second: RunHeader,
  comparison: Comparison,
  pairs: Pair<JudgedRow>[],
): string {
  const about = (name: string, header: RunHeader) => [
    name,
    header.id,
    showPath(header.prompt.file),
    [describeSample(header) ?? [], showDataset(header)].flat().join(' of '),
    describeModel(header.model),
  ];
  const changes = changesBetween(first, second, comparison);
  const labels = comparison.labels
    .filter(({ fixed, broke }) => comparison.labels.length <= mostLabelsInFull || fixed + broke > 0)
    .map(({ name, support, fixed, broke, f1 }) => [
      shorten(name, 40),
      ...[support, fixed, broke].map((amount) => count(amount)),
      ...f1.map(ratio),
    ]);
  const name = (predicted: Prediction) =>
    predicted === null ? noValue : shorten(columnName(second, predicted), 30);
  const disagreements = comparison.disagreements
    .slice(0, shownRows)
    .map((one) => [name(one.first), name(one.second), count(one.rows)]);
  const list = (title: string, some: Pair<JudgedRow>[]) => {
    const rows = some
      .toSorted((a, b) => a.second.row.index - b.second.row.index)
      .slice(0, shownRows)
      .map((pair) => [
        `${showPath(second.settings.data.file)}:${pair.second.row.line}`,
        `${name(predictionOf(pair.first))} → ${name(predictionOf(pair.second))}`,
        shorten(textOf(pair.second.row, second.textColumns), 56),
      ]);
    return rows.length
      ? `${title} (${rows.length} of ${count(some.length)})\n${alignColumns(rows, 'l')}`
      : '';
  };
  return [
    alignColumns([about('First', first), about('Second', second)], 'l') +
      (changes.length ? `\nChanged: ${changes.join('; ')}.` : ''),
    [`${describeVerdict(comparison)}. ${describeDifference(comparison)}`, ...notesOn(comparison)].join('\n'),
    alignColumns([['Gold', 'Rows', 'Fixed', 'Broke', 'First F1', 'Second F1'], ...labels], 'lr'),
    alignColumns(
      disagreements.length ? [['First said', 'Second said', 'Rows'], ...disagreements] : [],
      'llr',
    ),
    list(
      'Fixed',
      pairs.filter(({ change }) => change === 'fixed'),
    ),
    list(
      'Broke',
      pairs.filter(({ change }) => change === 'broke'),
    ),
    list(
      'Wrong in another way',
      pairs.filter((pair) => pair.change === 'bothWrong' && isDisagreement(pair)),
    ),
  ]
    .filter(Boolean)
    .join('\n\n');
}
