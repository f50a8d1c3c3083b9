import { accessSync, constants, renameSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { stringify } from 'csv-stringify/sync';
import { inputError, messageOf, RunError } from '../core/diagnostics';
import type { Plan } from '../core/evaluation/plan';
import { rowText } from '../core/results/describe';
import type { Run } from '../core/results/run';
import { rowsJson } from './json';

/** Refuses before the run what would otherwise fail after it. */
export function checkRowsFile(file: string, plans: Plan[]): void {
  if (!/\.(csv|jsonl)$/i.test(file))
    throw inputError(undefined, `--rows needs a name that ends in .csv or .jsonl.`);
  const identity = (given: string) => {
    const stats = statSync(given, { throwIfNoEntry: false, bigint: true });
    return stats ? `${stats.dev} ${stats.ino}` : path.resolve(given);
  };
  try {
    accessSync(path.dirname(file), constants.W_OK);
  } catch {
    throw inputError(
      undefined,
      `--rows cannot write to ${path.dirname(file)}. Make that folder, or choose another.`,
    );
  }
  const inputs = plans.flatMap(({ header: { settings } }) =>
    [settings.data.file, settings.examples?.from.file ?? []].flat(),
  );
  if (inputs.map(identity).includes(identity(file))) {
    throw inputError(undefined, `--rows would overwrite the dataset ${file}. Choose another name.`);
  }
}

export function writeRowsFile(file: string, runs: Run[]): void {
  const lines = () => runs.flatMap(rowsJson).map((row) => `${JSON.stringify(row)}\n`);
  const partial = `${file}.${process.pid}.partial`;
  try {
    writeFileSync(partial, /\.csv$/i.test(file) ? csvOf(runs) : lines().join(''));
    renameSync(partial, file);
  } catch (error) {
    throw new RunError(`${file} cannot be written (${messageOf(error)}). The run itself is stored.`);
  }
}

function csvOf(runs: Run[]): string {
  const labels = [...new Set(runs.flatMap(({ header }) => header.labels.map(({ name }) => name)))];
  const fields = [
    'run',
    'line',
    'id',
    'gold',
    'predicted',
    'outcome',
    'confidence',
    'labelMass',
    'output',
    'failure',
  ] as const;
  const records = runs.flatMap((run) => {
    const texts = new Map(run.rows.map((row) => [row.id, rowText(run.header, row)]));
    return rowsJson(run).map((row) => {
      const probabilities = new Map(Object.entries(row.probabilities ?? {}));
      return [
        ...fields.map((field) => row[field]),
        texts.get(row.id),
        ...labels.map((name) => probabilities.get(name)),
      ];
    });
  });
  const header = [...fields, 'text', ...labels.map((name) => `p(${name})`)];
  return stringify([header, ...records], { cast: { string: asSpreadsheetText } });
}

/** A spreadsheet would run a cell that starts like a formula. A number such as -1 is none. */
function asSpreadsheetText(cell: string): string {
  return /^\s*[=+\-@＝＋－＠]|^[\t\r]/.test(cell) && !/^[-+]?\d+(\.\d+)?([eE][-+]?\d+)?$/.test(cell)
    ? `'${cell}`
    : cell;
}
