import { accessSync, constants, statSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { stringify } from 'csv-stringify/sync';
import type { Sheet } from '../../core/data/table';
import { inputError, messageOf, RunError } from '../../core/diagnostics';
import { count } from '../../core/format';
import { rename } from '../rename';

export const writtenExtensions = ['csv', 'tsv', 'jsonl'];

const rowsAtOnce = 2000;

/** Refuses before long work what would otherwise fail after it. */
export function checkOutput(file: string, inputs: string[]): void {
  const refusal = (message: string) => inputError(undefined, message);
  if (!writtenExtensions.includes(path.extname(file).slice(1).toLowerCase()))
    throw refusal(
      `${file} cannot be written. Choose a name that ends in .${writtenExtensions.join(' or .')}.`,
    );
  try {
    accessSync(`${path.dirname(file)}/.`, constants.W_OK);
  } catch {
    throw refusal(`Nothing can be written to ${path.dirname(file)}. Make that folder, or choose another.`);
  }
  const statsOf = (given: string) => statSync(given, { throwIfNoEntry: false, bigint: true });
  const existing = statsOf(file);
  if (existing?.isDirectory()) throw refusal(`${file} is a folder. Name a file.`);
  if (
    existing &&
    inputs.map(statsOf).some((input) => input?.dev === existing.dev && input.ino === existing.ino)
  )
    throw refusal(`Writing ${file} would overwrite a dataset that is being read. Choose another name.`);
}

/** The file appears under its name only once it is whole. */
export async function writeWhole(file: string, parts: Iterable<string>): Promise<void> {
  const partial = `${file}.${process.pid}.partial`;
  try {
    await writeFile(partial, parts);
    await rename(partial, file);
  } catch (error) {
    await rm(partial, { force: true });
    throw new RunError(
      `${file} cannot be written (${messageOf(error)}). Choose another place, or free some space. Any answers are cached.`,
    );
  }
}

export function writeTable(file: string, sheet: Sheet): Promise<void> {
  return writeWhole(file, tableParts(file, sheet));
}

/** The ending of `file` chooses the format. */
export function* tableParts(file: string, sheet: Sheet): Generator<string> {
  const isJson = /\.jsonl$/i.test(file);
  // The parser takes a lone carriage return for a line end, which the writer would not quote.
  const options = {
    delimiter: /\.tsv$/i.test(file) ? '\t' : ',',
    quoted_match: /\r/,
    cast: { string: asSpreadsheetText },
  };
  const objectOf = jsonRowWriter(sheet);
  if (!isJson) yield stringify([sheet.columns], { ...options, bom: sheet.wantsMark });
  for (let first = 0; first < sheet.rows.length; first += rowsAtOnce) {
    const rows = sheet.rows.slice(first, first + rowsAtOnce);
    yield isJson ? rows.map((cells) => `${objectOf(cells)}\n`).join('') : stringify(rows, options);
  }
}

/** Writes a row as a JSON object. Numbers keep their digits, and a column without a name gets the one that pandas gives it. */
export function jsonRowWriter({ columns, jsonColumns }: Pick<Sheet, 'columns' | 'jsonColumns'>) {
  const keys = columns.map((name, i) => JSON.stringify(name || `Unnamed: ${i}`));
  const isJson = new Set(jsonColumns);
  return (cells: string[]) =>
    `{${cells.map((cell, i) => `${keys[i]!}:${isJson.has(i) ? cell || 'null' : JSON.stringify(cell)}`).join(',')}}`;
}

/** A spreadsheet would run a cell that starts like a formula. A number such as -1 is none. */
function asSpreadsheetText(cell: string): string {
  return /^\s*[=+\-@＝＋－＠]|^[\t\r]/.test(cell) &&
    !/^[-+]?(\d+([.,]\d*)?|\.\d+)([eE][-+]?\d+)?%?$/.test(cell)
    ? `'${cell}`
    : cell;
}

/** For a file that will be evaluated. Undefined if writing it changes no cell. */
export function noteOnEscapes(file: string, { rows }: Sheet): string | undefined {
  const changed = /\.jsonl$/i.test(file)
    ? 0
    : rows.flat().filter((cell) => asSpreadsheetText(cell) !== cell).length;
  if (changed === 0) return undefined;
  return `A ' was put before ${count(changed, 'cell')} that a spreadsheet would run as a formula, and a prompt will see it. A .jsonl file keeps every text as it is.`;
}
