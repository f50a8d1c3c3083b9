import { createScanner } from 'jsonc-parser';
import { sum } from 'd3-array';
import { cellToCorrect, type Correction } from '../../core/correction/cellToCorrect';
import { whereIn, type Table, type TableRecord } from '../../core/data/table';
import { InputError, inputError } from '../../core/diagnostics';
import { baseName } from '../../core/format';
import { literalPattern } from '../../core/names';
import type { Run } from '../../core/runs/run';
import { spliced, type Span, type Splice } from '../../core/source';
import { holdsJson, readTable } from './readTable';

const mostAttempts = 12;

/**
 * The smallest change to a dataset's text that corrects a row's gold, or the values to choose from first. A change counts
 * only if the file, read again, differs in that one cell.
 */
export async function planCorrection(
  run: Run,
  request: Correction & { text: string; value?: string },
): Promise<{ splice: Splice } | { values: string[] }> {
  const [{ text }, { header }] = [request, run];
  const table = await readTable(text, header.settings.data);
  const { record, column, values } = cellToCorrect(table, run, request);
  const value = request.value ?? (values.length === 1 ? values[0] : undefined);
  if (value === undefined) return { values };

  const found = table.records[record]!;
  const attempts = (holdsJson(text, header.settings.data) ? jsonAttempts : delimitedAttempts)(
    text,
    spanOf(text, found),
    {
      table,
      found,
      column,
      value,
    },
  );
  for (const splice of attempts.slice(0, mostAttempts)) {
    const edited = await readTable(spliced(text, splice), header.settings.data).catch((thrown: unknown) => {
      if (!(thrown instanceof InputError)) throw thrown;
    });
    const isAsMeant = ({ cells }: TableRecord, i: number) =>
      cells.every((cell, j) =>
        i === record && j === column
          ? cell.trim() === value
          : cell === table.records[i]!.cells[j] || (i === record && j === table.derived?.get(column)),
      );
    if (
      edited?.columns.join() === table.columns.join() &&
      edited.records.length === table.records.length &&
      edited.records.every(isAsMeant)
    )
      return { splice };
  }
  throw inputError(
    undefined,
    `The gold cell on ${whereIn(table.file, found.line)} of ${baseName(table.file)} cannot be changed by itself. Edit it in the file.`,
  );
}

interface Target {
  table: Table;
  found: TableRecord;
  column: number;
  value: string;
}

function spanOf(text: string, { line, lastLine, within }: TableRecord): Span {
  const breaks = /\r\n?|\n/g;
  const startOf = (lines: number) => {
    for (let i = 0; i < lines; i++) if (!breaks.test(text)) return text.length;
    return breaks.lastIndex;
  };
  const [first, last] = [startOf(line - 1), startOf(lastLine - line)];
  return within ? { start: first + within[0], end: last + within[1] } : { start: first, end: startOf(1) };
}

/** Each place where the old value stands, the nearest to where the cells before it would put it first. */
function delimitedAttempts(text: string, span: Span, { found: { cells }, column, value }: Target): Splice[] {
  const old = cells[column]!.trim();
  const doubled = (cell: string) => cell.replaceAll('"', '""');
  const expected = span.start + sum(cells.slice(0, column), (cell) => doubled(cell).length + 1);
  const record = text.slice(span.start, span.end);
  const attempts = [...new Set([doubled(old), old])].flatMap((written) => {
    const pattern = new RegExp(`(?<![\\p{L}\\p{N}])${literalPattern(written)}(?![\\p{L}\\p{N}])`, 'gu');
    return [...record.matchAll(pattern)].flatMap(({ index }) => {
      const start = span.start + index;
      const forms = text[start - 1] === '"' ? [doubled(value)] : [value, `"${doubled(value)}"`];
      return forms.map((form) => ({ start, end: start + written.length, text: form }));
    });
  });
  return attempts.sort((a, b) => Math.abs(a.start - expected) - Math.abs(b.start - expected));
}

/** Each value that equals the old one, those under the column's key first. A number or a boolean stays one. */
function jsonAttempts(text: string, span: Span, { table, found, column, value }: Target): Splice[] {
  const record = text.slice(span.start, span.end);
  const scanner = createScanner(record, true);
  const tokens: (Span & { value: string })[] = [];
  for (scanner.scan(); scanner.getTokenOffset() < record.length; scanner.scan())
    tokens.push({
      start: span.start + scanner.getTokenOffset(),
      end: span.start + scanner.getPosition(),
      value: scanner.getTokenValue(),
    });
  const isUnderKey = (i: number) =>
    Number(table.columns[column]!.endsWith(tokens[i - 2]?.value.trim() ?? '\n'));
  const isLiteral = /^(-?(0|[1-9]\d*)(\.\d+)?|true|false)$/.test(value);
  return [...tokens.keys()]
    .filter((i) => tokens[i]!.value === found.cells[column] && text[tokens[i + 1]?.start ?? -1] !== ':')
    .sort((a, b) => isUnderKey(b) - isUnderKey(a))
    .map((i) => {
      const { start, end } = tokens[i]!;
      return { start, end, text: isLiteral && text[start] !== '"' ? value : JSON.stringify(value) };
    });
}
