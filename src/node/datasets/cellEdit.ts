import { isDeepStrictEqual } from 'node:util';
import { getNodeValue, parseTree, type Node } from 'jsonc-parser';
import { sum } from 'd3-array';
import { cellsToCorrect, type Correction } from '../../core/correction/cellToCorrect';
import { whereIn, type Table, type TableRecord } from '../../core/data/table';
import { InputError, inputError } from '../../core/diagnostics';
import { baseName } from '../../core/format';
import { literalPattern } from '../../core/names';
import type { Run } from '../../core/runs/run';
import type { DatasetSettings } from '../../core/settings/datasetSchema';
import { changedPart, spliced, type Span, type Splice } from '../../core/source';
import { jsonIn } from '../../core/tasks/values';
import { isJsonLiteral } from './jsonValues';
import { holdsJson, readTable } from './readTable';

const mostAttempts = 12;

/**
 * The smallest change to a dataset's text that corrects a row's gold, or the values to choose from first. A change counts
 * only if the file, read again, differs in just those cells.
 */
export async function planCorrection(
  run: Run,
  request: Correction & { text: string; value?: string },
): Promise<{ splice: Splice } | { values: string[] }> {
  const { data } = run.header.settings;
  const table = await readTable(request.text, data);
  const { record, ways } = cellsToCorrect(table, run, request);
  const cells = ways.length === 1 ? ways[0] : ways.find(([first]) => first![1] === request.value);
  if (!cells) return { values: ways.map(([first]) => first![1]) };
  let now: Edited = { text: request.text, table, splice: changedPart('', '') };
  for (const [column, value] of cells) now = await withCell(now, data, { record, column, value });
  return { splice: cells.length === 1 ? now.splice : changedPart(request.text, now.text) };
}

interface Edited {
  text: string;
  table: Table;
  /** The last change. */
  splice: Splice;
}

async function withCell(
  { text, table }: Edited,
  data: DatasetSettings,
  { record, column, value }: { record: number; column: number; value: string },
): Promise<Edited> {
  const found = table.records[record]!;
  const attempts = (holdsJson(text, data) ? jsonAttempts : delimitedAttempts)(text, spanOf(text, found), {
    table,
    found,
    column,
    value,
  });
  for (const splice of attempts.slice(0, mostAttempts)) {
    const edited = await readTable(spliced(text, splice), data).catch((thrown: unknown) => {
      if (!(thrown instanceof InputError)) throw thrown;
    });
    const isAsMeant = ({ cells }: TableRecord, i: number) =>
      cells.every((cell, j) =>
        i === record && j === column
          ? isSameCell(cell.trim(), value)
          : cell === table.records[i]!.cells[j] || (i === record && j === table.derived?.get(column)),
      );
    if (
      edited?.columns.join() === table.columns.join() &&
      edited.records.length === table.records.length &&
      edited.records.every(isAsMeant)
    )
      return { text: spliced(text, splice), table: edited, splice };
  }
  throw inputError(
    undefined,
    `The gold cell on ${whereIn(table.file, found.line)} of ${baseName(table.file)} cannot be changed by itself. Edit it in the file.`,
  );
}

/** A JSON list is the same however it is spaced. */
export function isSameCell(first: string, second: string): boolean {
  const list = first.startsWith('[') ? jsonIn(first) : undefined;
  return first === second || (list !== undefined && isDeepStrictEqual(list, jsonIn(second)));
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

/** Each value that equals the old one, those under the column's key first. A number, a boolean or a list stays one. */
function jsonAttempts(text: string, span: Span, { table, found, column, value }: Target): Splice[] {
  const record = text.slice(span.start, span.end);
  const opening = Math.max(0, record.search(/[[{]/));
  const nodesIn = (node: Node): Node[] => [
    node,
    ...(node.children ?? []).flatMap((child) =>
      nodesIn(child.type === 'property' ? (child.children![1] ?? child) : child),
    ),
  ];
  const cellOf = (node: Node) => {
    if (node.type === 'array') return JSON.stringify(getNodeValue(node));
    return node.type === 'string'
      ? (node.value as string)
      : node.type === 'null'
        ? ''
        : record.slice(opening + node.offset, opening + node.offset + node.length);
  };
  const isUnderKey = ({ parent }: Node) =>
    Number(
      parent?.type === 'property' &&
        table.columns[column]!.endsWith((parent.children![0]!.value as string).trim()),
    );
  const isLiteral = isJsonLiteral(value);
  return nodesIn(parseTree(record.slice(opening))!)
    .filter((node) => node.type !== 'object' && isSameCell(cellOf(node), found.cells[column]!))
    .sort((a, b) => isUnderKey(b) - isUnderKey(a))
    .map(({ type, offset, length }) => {
      const start = span.start + opening + offset;
      const isBare = type === 'array' || (isLiteral && type !== 'string' && type !== 'null');
      return {
        start,
        end: start + length,
        text: isBare ? value : value === '' && type !== 'string' ? 'null' : JSON.stringify(value),
      };
    });
}
