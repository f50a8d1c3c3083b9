import { compareRuns, isDisagreement, type Comparison, type Pair } from '../core/comparison/compare';
import { changesBetween, describeDifference, describeVerdict, notesOn } from '../core/comparison/describe';
import { textOf } from '../core/data/text';
import { inputError } from '../core/diagnostics';
import { count, noValue, ratio } from '../core/format';
import { describeModel } from '../core/results/describe';
import { marked, type JudgedRow } from '../core/results/outcome';
import { statusOf, type Run, type RunHeader } from '../core/results/run';
import { alignColumns, shorten } from './columns';
import { nearestStore } from './runsCommand';
import { exitStatus, print, printJson, showPath, warn } from './terminal';

const shownRows = 5;
const mostLabelsInFull = 20;

export async function compareCommand(
  firstId: string,
  secondId: string,
  flags: { json?: boolean },
): Promise<number> {
  const [first, second] = [await nearestStore().read(firstId), await nearestStore().read(secondId)];
  const result = compareRuns(marked(first), marked(second));
  if (!result) {
    throw inputError(
      undefined,
      'These runs share no row with a result. Rows are paired by id, which is a hash of their cells unless data.id names a column.',
    );
  }
  for (const run of [first, second])
    if (statusOf(run) !== 'finished')
      warn(
        `Run ${run.header.id} is not complete (${statusOf(run)}), so only the rows that it reached are compared.`,
      );
  if (flags.json) printJson(comparisonJson(first, second, result.comparison));
  else print(report(first.header, second.header, result.comparison, result.pairs));
  return exitStatus.done;
}

// These fields are public. One that was released keeps its name and meaning.
function comparisonJson(first: Run, second: Run, { labels, hasOtherLabels, ...comparison }: Comparison) {
  const byName = Object.fromEntries(labels.map(({ name, ...changes }) => [name, changes]));
  return { runs: [first.header.id, second.header.id], ...comparison, labels: byName };
}

function report(
  first: RunHeader,
  second: RunHeader,
  comparison: Comparison,
  pairs: Pair<JudgedRow>[],
): string {
  const about = (name: string, { id, prompt, model, settings }: RunHeader) => [
    name,
    id,
    showPath(prompt.file),
    showPath(settings.data.file),
    describeModel(model),
  ];
  const changes = changesBetween(first, second);
  const labels = comparison.labels
    .filter(({ fixed, broke }) => comparison.labels.length <= mostLabelsInFull || fixed + broke > 0)
    .map(({ name, support, fixed, broke, f1 }) => [
      shorten(name, 40),
      ...[support, fixed, broke].map((amount) => count(amount)),
      ...f1.map(ratio),
    ]);
  const name = (label: string | null) => (label === null ? noValue : shorten(label, 30));
  const disagreements = comparison.disagreements
    .slice(0, shownRows)
    .map((one) => [name(one.first), name(one.second), count(one.rows)]);
  const list = (title: string, some: Pair<JudgedRow>[]) => {
    const rows = some
      .toSorted((a, b) => a.second.row.index - b.second.row.index)
      .slice(0, shownRows)
      .map((pair) => [
        `${showPath(second.settings.data.file)}:${pair.second.row.line}`,
        `${name(pair.first.predicted)} → ${name(pair.second.predicted)}`,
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
