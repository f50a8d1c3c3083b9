import { readFileSync } from 'node:fs';
import path from 'node:path';
import type { RowJson } from '../../src/cli/json';

/** What `--rows rows.jsonl` wrote. */
export function rowsOf(folder: string): RowJson[] {
  const lines = readFileSync(path.join(folder, 'rows.jsonl'), 'utf8').trim().split('\n');
  return lines.map((line) => JSON.parse(line) as RowJson);
}
