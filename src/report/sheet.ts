import { hasLines, type Sheet } from '../core/data/table';
import { inputError } from '../core/diagnostics';
import { baseName } from '../core/format';
import { outputOf } from '../core/models/answer';
import { findName } from '../core/names';
import { judgeRun, type JudgedRow } from '../core/runs/judge';
import { taskOf, type Run } from '../core/runs/run';
import { commonIds, identitiesOf } from '../core/runs/sameRows';
import { isFailure } from '../core/studies/failures';
import { runNames } from '../core/studies/runNames';
import { taskKey } from '../core/tasks/kinds/taskFor';

export type RowChoice = 'mistakes' | 'disagreements' | 'all';

/** One run's rows, or several runs' side by side, in the file's order and judged by the newest gold. */
export function sheetOf(given: Run[], choice: RowChoice = given.length > 1 ? 'all' : 'mistakes'): Sheet {
  const runs = given.filter((run) => !isFailure(run));
  if (runs.length === 0)
    throw inputError(undefined, 'Every run failed, so there are no rows to list. Evaluate the study again.');
  const ids = commonIds(runs.map(({ header, rows }) => identitiesOf(header, rows)));
  const judged = runs.map((run, i) => new Map(judgeRun(run).map((one, row) => [ids[i]![row]!, one])));
  const newestFirst = [...runs.keys()].sort((a, b) =>
    runs[b]!.header.started.localeCompare(runs[a]!.header.started),
  );
  const { columns, settings } = runs[newestFirst[0]!]!.header;
  const task = taskOf(runs[newestFirst[0]!]!.header);
  if (choice === 'disagreements' && runs.length === 1)
    throw inputError(undefined, 'One run cannot disagree. Name a second.');
  const other = runs.find(({ header }) => header.settings.data.file !== settings.data.file);
  if (other && !ids[runs.indexOf(other)]!.some((id) => judged[newestFirst[0]!]!.has(id)))
    throw inputError(
      undefined,
      `Runs on ${baseName(settings.data.file)} and ${baseName(other.header.settings.data.file)} share no row, so they cannot stand side by side. Name one dataset's runs.`,
    );

  if (new Set(runs.map(({ header }) => taskKey(header))).size > 1)
    throw inputError(
      undefined,
      'These runs have different tasks or fields, so they cannot stand side by side. Name runs of one task.',
    );

  const golds = settings.data.label.map((name) => findName(columns, name));
  const own = columns.filter((name, i) => name && !golds.includes(i));
  const rows = new Map<string, { one: JudgedRow; cells: string[] }>();
  for (const i of newestFirst) {
    const places = own.map((name) => findName(runs[i]!.header.columns, name));
    for (const [id, one] of judged[i]!)
      if (!rows.has(id)) rows.set(id, { one, cells: places.map((column) => one.row.cells[column] ?? '') });
  }

  const fieldsOf = (i: number, one: JudgedRow | undefined, gold: string): string[] => {
    if (!one) return ['', '', '', ''];
    const { predicted, outcome, confidence, row } = one;
    const output =
      row.answer.kind === 'failed' ? row.answer.reason : outputOf(runs[i]!.header.model, row.answer);
    return [
      predicted ?? '',
      predicted === null ? outcome : task.isRight(gold, predicted) ? 'right' : 'wrong',
      confidence === null ? '' : String(Number(confidence.toFixed(6))),
      Array.isArray(output) ? JSON.stringify(output) : (output ?? ''),
    ];
  };
  const lines = [...rows]
    .sort(([, a], [, b]) => a.one.row.index - b.one.row.index)
    .flatMap(
      ([
        id,
        {
          one: { gold, row },
          cells,
        },
      ]) => {
        const all = judged.map((run) => run.get(id));
        const answered = all.flatMap((one) => (one && one.outcome !== 'failed' ? one : []));
        const doAgree = new Set(answered.map(({ predicted }) => predicted)).size < 2;
        const isWanted = {
          all: true,
          disagreements: !doAgree,
          mistakes: all.some(
            (one) => one && one.outcome !== 'deferred' && !task.isRight(gold, one.predicted),
          ),
        };
        if (!isWanted[choice]) return [];
        const agreement = runs.length > 1 ? [answered.length < 2 ? '' : doAgree ? 'yes' : 'no'] : [];
        return [
          [
            String(row.line),
            ...cells,
            gold,
            ...all.flatMap((one, i) => fieldsOf(i, one, gold)),
            ...agreement,
          ],
        ];
      },
    );

  const names = runNames(runs.map(({ header }) => header));
  const suffixOf = (i: number) => (given.length === 1 ? '' : ` (${names[i]!})`);
  const added = runs.flatMap((_, i) =>
    ['predicted', 'outcome', 'confidence', 'output'].map((field) => field + suffixOf(i)),
  );
  const first = hasLines(settings.data.file) ? 'line' : 'row';
  const last = ['gold', ...added, ...(runs.length > 1 ? ['agree'] : [])];
  const renamed = own.map((name) => (findName([first, ...last], name) < 0 ? name : `${name} (in the file)`));
  return { columns: [first, ...renamed, ...last], jsonColumns: [], wantsMark: false, rows: lines };
}
