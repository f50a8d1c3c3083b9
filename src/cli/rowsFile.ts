import type { Sheet } from '../core/data/table';
import { textOf } from '../core/data/text';
import { taskOf, type Run } from '../core/runs/run';
import { namedFiles } from '../core/studies/namedFiles';
import { nothing } from '../core/tasks/readings';
import { diskFiles } from '../node/files';
import type { Output } from '../node/outputs/checkOutput';
import { rowFields as fields } from '../node/outputs/rowsFormat';
import { writeOutput } from '../node/outputs/writeOutput';
import { checkTableOutput, writeTable } from '../node/outputs/writeTable';
import { rowsJson } from './json';
import { promptInput, type OverrideFlags } from './promptInput';

/** Undefined if no file of rows is asked for. `given` is the prompt or study, and `read` the files that the work reads. */
export async function checkedRowsOutput(
  given: string,
  flags: OverrideFlags & { rows?: string; force?: boolean },
  read: string[],
): Promise<Output | undefined> {
  if (flags.rows === undefined) return undefined;
  const named = namedFiles(promptInput(given, flags, true), diskFiles(process.cwd()));
  const output = { file: flags.rows, force: flags.force, inputs: [...read, ...named] };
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
      runs.flatMap(({ header }) => [
        ...Object.keys(taskOf(header).extrasOf(nothing)),
        ...(header.settings.answer.unsure === undefined ? [] : ['guess']),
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
