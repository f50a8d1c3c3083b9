import { namedColumns, type Layout } from '../data/dataset';
import type { Table } from '../data/table';
import { error, InputError, warning, wholeLine, type Diagnostic } from '../diagnostics';
import { baseName } from '../format';
import { findName, quote, suggest } from '../names';
import type { Bound } from '../plans/bind';
import type { BoundPrompt } from '../prompt/boundPrompt';
import { columnFor } from '../prompt/variables';

// A prompt that labels a file must be the one that was measured, so each input must come from where it did then.

/** The names of the columns that the model was given on the prompt's own data. */
export function columnsGiven({ prompt, data }: Bound): string[] {
  const { bindings, textColumns } = prompt;
  const columns = bindings.columnsRead.length ? bindings.columnsRead : textColumns;
  return columns.map((column) => data.dataset.columns[column]!);
}

/** `remedy` is added where the file has none of the gold file's columns, and so may have no header. */
export function requireColumnsGiven(table: Table, needed: string[], gold: Layout, remedy: Diagnostic): void {
  const lacks = (name: string) => findName(table.columns, name) < 0;
  const missing = needed.find(lacks);
  if (missing === undefined) return;
  const isForeign = namedColumns(gold).every(lacks);
  const columns = namedColumns(table);
  const { advice, meant } = suggest(missing, columns, 'columns');
  const message =
    `${baseName(table.file)} has no column ${quote(missing)}, which the prompt reads from ${baseName(gold.file)}. ` +
    `${advice} Add the column, or rename one.` +
    (isForeign ? ' If the file has no header, name its columns with data.columns.' : '');
  const setting = isForeign ? 'data.columns' : undefined;
  const detail = { code: 'unknownColumn', name: missing, columns, meant, setting } as const;
  throw new InputError([error(wholeLine(table.file, 1), message, detail), ...(isForeign ? [remedy] : [])]);
}

/** Says where an input is filled in another way than was measured, or where nothing was measured. */
export function checkDefaults(bound: BoundPrompt, own: Bound, hasOwnData: boolean): Diagnostic[] {
  const place = wholeLine(bound.dataFile, 1);
  const file = baseName(bound.dataFile);
  if (hasOwnData) {
    return own.prompt.bindings.defaults
      .filter((name) => !bound.bindings.defaults.includes(name))
      .map((name) =>
        warning(
          place,
          `The column ${quote(name)} of ${file} replaces that input's default, with which the prompt is evaluated. To keep the default, rename the column.`,
        ),
      );
  }
  const pool = own.pool?.layout;
  return bound.bindings.defaults.map((name) => {
    const lack = `${file} has no column ${quote(name)}`;
    if (!pool || columnFor(pool, name) < 0)
      return warning(place, `${lack}, so every row gets that input's default.`);
    const message = `${lack}, which the prompt reads and ${baseName(pool.file)} has. Add the column, or rename one.`;
    throw new InputError([error(place, message)]);
  });
}
