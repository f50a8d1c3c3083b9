import { group } from 'd3-array';
import type { Table, TableRecord } from '../../core/data/table';
import type { CellChange } from '../../core/labelRows/cellChanges';
import { findName } from '../../core/names';
import type { Span, Splice } from '../../core/source';
import type { CsvLayout } from './csv';
import { isBlank } from './grid';
import { recordSpansIn } from './recordSpans';

const quotedCell = { doubled: /"[^"]*(?:""[^"]*)*"/y, backslash: /"[^"\\]*(?:\\[^][^"\\]*)*"/y };

/** The edits of CSV or TSV text that set these cells. The `added` columns go after the last one, in every row. */
export function delimitedSplices(
  text: string,
  { table, layout }: { table: Table; layout: CsvLayout },
  changes: CellChange[],
  added: string[],
): Splice[] {
  const { delimiter, quoting, isSpaced, origins, header } = layout;
  const spanOf = recordSpansIn(text);
  const cellsOf = (record: TableRecord) => cellSpans(text, spanOf(record), layout);
  const isQuoted = ({ start, end }: Span) => quoting !== 'none' && end > start && text[start] === '"';
  const quotesAll = header !== undefined && cellsOf(header).every(isQuoted);
  const written = (value: string, keepsQuotes: boolean) => {
    const needsQuotes = value.includes(delimiter) || /["\r\n]/.test(value);
    if (quoting === 'none' || !(needsQuotes || keepsQuotes)) return value;
    return `"${quoting === 'backslash' ? value.replace(/["\\]/g, '\\$&') : value.replaceAll('"', '""')}"`;
  };
  const between = isSpaced ? `${delimiter} ` : delimiter;
  const appended = (record: TableRecord, values: string[]): Splice => {
    const cells = cellsOf(record);
    const { end } = cells[origins.at(-1)!] ?? cells.at(-1)!;
    const padding = between.repeat(Math.max(0, origins.at(-1)! + 1 - cells.length));
    return {
      start: end,
      end,
      text: padding + values.map((value) => between + written(value, quotesAll)).join(''),
    };
  };

  const splices = changes.flatMap(({ record, column, value }) => {
    const cell = cellsOf(table.records[record]!)[origins[findName(table.columns, column)] ?? -1];
    if (!cell) return [];
    const wasQuotedByChoice =
      isQuoted(cell) && written(text.slice(cell.start + 1, cell.end - 1), false)[0] !== '"';
    return { ...cell, text: written(value, quotesAll || wasQuotedByChoice) };
  });
  if (added.length === 0) return splices;
  const byRecord = group(changes, ({ record }) => record);
  const valueOf = (record: number, name: string) =>
    byRecord.get(record)?.find(({ column }) => column === name)?.value ?? '';
  // Joined files repeat their header, which must stay the same as the first.
  const headers = [header ?? [], table.emptyRecords ?? []]
    .flat()
    .filter(({ cells }) => !cells.every(isBlank));
  return [
    ...splices,
    ...headers.map((record) => appended(record, added)),
    ...table.records.map((record, i) =>
      appended(
        record,
        added.map((name) => valueOf(i, name)),
      ),
    ),
  ];
}

/** Each cell as it is written, with its quotes. */
function cellSpans(text: string, { start, end }: Span, { delimiter, quoting, isSpaced }: CsvLayout): Span[] {
  const record = text.slice(start, end);
  const quoted = quotedCell[quoting === 'backslash' ? 'backslash' : 'doubled'];
  const spans: Span[] = [];
  for (let at = 0; at <= record.length;) {
    while (isSpaced && record[at] === ' ') at++;
    quoted.lastIndex = at;
    const next = record.indexOf(delimiter, quoting !== 'none' && quoted.test(record) ? quoted.lastIndex : at);
    const stop = next < 0 ? record.length : next;
    spans.push({ start: start + at, end: start + stop });
    at = stop + delimiter.length;
  }
  return spans;
}
