import type { Sheet } from '../core/data/table';
import { textOf } from '../core/data/text';
import { taskOf, type Run } from '../core/runs/run';
import { nothing } from '../core/tasks/readings';
import type { Output } from '../node/outputs/checkOutput';
import { rowFields as fields } from '../node/outputs/rowsFormat';
import { writeOutput } from '../node/outputs/writeOutput';
import { checkTableOutput, writeTable } from '../node/outputs/writeTable';
import { rowsJson } from './json';

/** Undefined if no file of rows is asked for. `inputs` are the files that no output may replace. */
export async function checkedRowsOutput(
  { rows, force }: { rows?: string; force?: boolean },
  inputs: () => string[],
): Promise<Output | undefined> {
  if (rows === undefined) return undefined;
  const output = { file: rows, force, inputs: inputs() };
  await checkTableOutput(output);
  return output;
}

export function writeRowsFile(output: Output, runs: Run[]): Promise<void> {
  if (!/\.jsonl$/i.test(output.file)) return writeTable(output, sheetOf(runs));
  return writeOutput(output, { parts: runs.flatMap(rowsJson).map((row) => `${JSON.stringify(row)}\n`) });
}

function sheetOf(runs: Run[]): Sheet {
  const labels = [...new Set(runs.flatMap(({ header }) => header.labels.map(({ name }) => name)))];
  const further = [
    ...new Set(
      runs.flatMap(({ header, ending }) => [
        ...Object.keys(taskOf(header).extrasOf(nothing)),
        ...(header.settings.answer.unsure === undefined ? [] : ['guess']),
        ...(ending?.stability ? ['flippedBy'] : []),
      ]),
    ),
  ];
  const rows = runs.flatMap((run) => {
    const texts = new Map(run.rows.map((row) => [row.id, textOf(row, run.header.textColumns)]));
    return rowsJson(run).map((row) => {
      const probabilities = new Map(Object.entries(row.probabilities ?? {}));
      const values = [
        ...fields.map((field) => row[field]),
        ...further.map((name) => (row as Record<string, unknown>)[name]),
        texts.get(row.id),
        ...labels.map((name) => probabilities.get(name)),
      ];
      return values.map((value) =>
        typeof value === 'string'
          ? value
          : value === null || value === undefined
            ? ''
            : JSON.stringify(value),
      );
    });
  });
  const columns = [...fields, ...further, 'text', ...labels.map((name) => `p(${name})`)];
  return { columns, jsonColumns: [], wantsMark: false, rows };
}
