import { CsvError, parse, type Options } from 'csv-parse/sync';
import { sum } from 'd3-array';
import { tally } from '../../core/counting';
import { limits, pastLimit, type TableRecord } from '../../core/data/table';
import { inputError, wholeLine } from '../../core/diagnostics';
import { bytes } from '../../core/format';
import { literalPattern } from '../../core/names';
import { checkDelimitedSize } from './csvSize';
import { filledRecords, isBlank, type FilledRecords } from './grid';

const lineBreak = /\r\n?|\n/g;
const candidates = [',', ';', '\t', '|'];
const base: Options = { record_delimiter: ['\r\n', '\n', '\r'], relax_column_count: true };

// Room for a title, a header, and a blank line after each row.
const mostRecords = 2 * limits.rows + 100;
// Room for the longest cell in any script, and more.
const longestRecord = 5 * limits.cellLength;

/** The unusual ways of reading quotes, each as it is described. */
export const quotings = {
  none: 'all quotes read as text',
  backslash: 'quotes escaped with a backslash',
  stray: 'stray quotes read as text',
} as const;

export type Quoting = keyof typeof quotings;

/** Where the first line has a space after every delimiter, such spaces are layout and no part of a cell. */
export function isSpaced(text: string, delimiter: string): boolean {
  const [, ...later] = text.split(lineBreak, 1)[0]!.split(delimiter);
  return delimiter !== '\t' && later.length > 0 && later.every((cell) => cell.startsWith(' '));
}

/** Splits delimited text into records that know their lines. Blank ones are left out. `quoting` says if it was unusual. */
export function readRecords(
  file: string,
  text: string,
  delimiter: string,
  firstLine: number,
): { records: FilledRecords; quoting?: Quoting } {
  const ltrim = isSpaced(text, delimiter);
  // The lines of the whole records before the one that the parser failed in.
  const linesIn = ({ records }: CsvError) =>
    (records
      ? parse(text, { ...base, delimiter, ltrim, relax_quotes: true, to: records as number })
      : []
    ).reduce((lines, cells) => lines + 1 + lineBreaksIn(cells), 0);
  const attempt = (options: Options, part = text) => {
    checkDelimitedSize(file, part, delimiter, options.quote !== false);
    try {
      const rows = parse(part, {
        ...base,
        delimiter,
        ltrim,
        to: mostRecords,
        max_record_size: longestRecord,
        ...options,
      });
      if (rows.length === mostRecords) throw pastLimit(file, 'rows');
      return withLines(rows, firstLine);
    } catch (error) {
      if (error instanceof CsvError && error.code === 'CSV_MAX_RECORD_SIZE' && options.quote === false)
        throw inputError(
          wholeLine(file, firstLine + (error.records as number)),
          `This row has more than ${bytes(longestRecord)}, which is the limit. Shorten it.`,
        );
      if (error instanceof CsvError) return error;
      throw error;
    }
  };
  const strict = attempt({});
  if (Array.isArray(strict)) {
    const isSuspect = ({ line, lastLine, cells }: TableRecord) =>
      line < lastLine && cells.some((cell) => cell.includes(delimiter));
    // TSV is usually written with no quoting at all. In any other file, a valid parse that gives a table wins.
    const suspects = delimiter === '\t' || !isRectangular(strict) ? strict.filter(isSuspect) : [];
    const byLine =
      suspects.length && hasEvenLines(text, delimiter) ? (attempt({ quote: false }) as TableRecord[]) : [];
    return hidesRows(suspects, byLine) ? { records: byLine, quoting: 'none' } : { records: strict };
  }

  if (hasBackslashedQuotes(text, delimiter)) {
    // The parser would drop a backslash before any character. The text has no NUL, so one stands in for the others.
    const guarded = text.replace(/\\["\\]?/g, (mark) => (mark === '\\' ? '\0' : mark));
    const records = attempt({ escape: '\\' }, guarded);
    if (Array.isArray(records)) {
      for (const record of records) record.cells = record.cells.map((cell) => cell.replaceAll('\0', '\\'));
      return { records, quoting: 'backslash' };
    }
    if (delimiter !== '\t')
      throw inputError(
        wholeLine(file, firstLine + (records.lines as number) - 1),
        'This file writes \\" for a quote inside a quoted cell, but a quote here has no backslash. Give it one, or double every quote inside a cell instead.',
      );
  }

  // Some quote is out of place. Within one line it can only be text. Across lines it may have swallowed rows.
  const lines = text.split(lineBreak);
  const isSound = ({ line, lastLine }: TableRecord) =>
    line === lastLine ||
    Array.isArray(attempt({}, lines.slice(line - firstLine, lastLine - firstLine + 1).join('\n')));
  const relaxed = attempt({ relax_quotes: true });
  const unsound = Array.isArray(relaxed) ? relaxed.find((record) => !isSound(record)) : undefined;
  const unquoted = attempt({ quote: false }) as TableRecord[];
  const isSoundRelaxed = Array.isArray(relaxed) && !unsound;
  if (isSoundRelaxed && (isRectangular(relaxed) || !isRectangular(unquoted)))
    return { records: relaxed, quoting: 'stray' };
  if (isRectangular(unquoted)) return { records: unquoted, quoting: 'none' };

  throw inputError(
    wholeLine(file, unsound?.line ?? firstLine + linesIn(relaxed as CsvError)),
    `A quote opens a cell here and is not properly closed${(relaxed as CsvError).code === 'CSV_MAX_RECORD_SIZE' ? ` within ${bytes(longestRecord)}` : ''}, so it is unclear where the row ends. Put the cell in quotes, and double the quotes inside it.`,
  );
}

/** As Spark and R write them. One before a delimiter may be a backslash that ends its cell. */
function hasBackslashedQuotes(text: string, delimiter: string): boolean {
  const mark = literalPattern(delimiter);
  return text.includes('\\"') && new RegExp(`(?:^|${mark}) ?"[^"]*\\\\"(?!${mark}|$)`, 'm').test(text);
}

function hasEvenLines(text: string, delimiter: string): boolean {
  const lines = text.split(lineBreak).filter((line) => !isBlank(line));
  const width = lines[0]!.split(delimiter).length;
  return lines.every((line) => line.split(delimiter).length === width);
}

/**
 * Two stray quotes can pass for one cell of several lines. It is taken for rows if, read a line at a time, its first
 * line ends in a value that another row ends in, as a label would.
 */
function hidesRows(suspects: TableRecord[], byLine: TableRecord[]): boolean {
  const endings = tally(byLine.map(({ cells }) => cells.at(-1)!));
  const starts = new Set(suspects.map(({ line }) => line));
  return byLine.some(({ line, cells }) => {
    const ending = cells.at(-1)!;
    return starts.has(line) && /^[\p{L}\p{N}][^"]*$/u.test(ending) && endings.get(ending)! > 1;
  });
}

// csv-parse's own count takes "\r\n" inside a cell for two lines.
function withLines(rows: string[][], firstLine: number): FilledRecords {
  let next = firstLine;
  return filledRecords(
    rows.map((cells) => ({ line: next, lastLine: (next += 1 + lineBreaksIn(cells)) - 1, cells })),
  );
}

function lineBreaksIn(cells: string[]): number {
  return sum(cells, (cell) => cell.match(lineBreak)?.length ?? 0);
}

function isRectangular(records: TableRecord[]): boolean {
  return records.every(({ cells }) => cells.length === records[0]!.cells.length);
}

/** The cells of a text's first records, however they are quoted. */
export function firstRecords(text: string, delimiter: string): string[][] {
  const options = {
    delimiter,
    relax_quotes: true,
    skip_empty_lines: true,
    skip_records_with_error: true,
    to: 100,
  };
  return parse(text.slice(0, 200_000), { ...base, ...options });
}

/** The delimiter under which most of the first records have one and the same width, of two or more. */
export function detectDelimiter(text: string, preferred: string): string {
  const fit = (delimiter: string) => {
    const widths = firstRecords(text.slice(0, 200_000).replace(/\\"(?![,;\t|\r\n])/g, ''), delimiter).map(
      ({ length }) => length,
    );
    const counts = widths.map((width) => (width > 1 ? widths.filter((other) => other === width).length : 0));
    return Math.max(0, ...counts) / Math.max(1, widths.length);
  };
  return [preferred, ...candidates]
    .map((delimiter) => ({ delimiter, fit: fit(delimiter) }))
    .reduce((best, next) => (next.fit > best.fit && next.fit > 0.5 ? next : best)).delimiter;
}
