import type { Sheet } from '../core/data/table';
import { textOf } from '../core/data/text';
import type { Run } from '../core/results/run';
import { writeTable, writeWhole } from '../node/datasets/writeTable';
import { rowsJson } from './json';

export function writeRowsFile(file: string, runs: Run[]): Promise<void> {
  if (!/\.jsonl$/i.test(file)) return writeTable(file, sheetOf(runs));
  return writeWhole(
    file,
    runs.flatMap(rowsJson).map((row) => `${JSON.stringify(row)}\n`),
  );
}

const fields = [
  'run',
  'line',
  'id',
  'gold',
  'predicted',
  'outcome',
  'confidence',
  'labelMass',
  'agreement',
  'output',
  'failure',
] as const;

function sheetOf(runs: Run[]): Sheet {
  const labels = [...new Set(runs.flatMap(({ header }) => header.labels.map(({ name }) => name)))];
  const rows = runs.flatMap((run) => {
    const texts = new Map(run.rows.map((row) => [row.id, textOf(row, run.header.textColumns)]));
    return rowsJson(run).map((row) => {
      const probabilities = new Map(Object.entries(row.probabilities ?? {}));
      const values = [
        ...fields.map((field) => row[field]),
        texts.get(row.id),
        ...labels.map((name) => probabilities.get(name)),
      ];
      return values.map((value) => (Array.isArray(value) ? JSON.stringify(value) : String(value ?? '')));
    });
  });
  const columns = [...fields, 'text', ...labels.map((name) => `p(${name})`)];
  return { columns, jsonColumns: [], wantsMark: false, rows };
}
