import { parseTree, type Node } from 'jsonc-parser';
import type { Table } from '../../core/data/table';
import type { CellChange } from '../../core/labelRows/cellChanges';
import { findName, fold } from '../../core/names';
import type { Splice } from '../../core/source';
import { jsonIn } from '../../core/tasks/values';
import { isJsonLiteral } from './jsonValues';
import { recordSpansIn } from './recordSpans';

/** The edits of JSON text that set these cells. A row that lacks the key gets it, and no other row does. */
export function jsonSplices(text: string, table: Table, changes: CellChange[]): Splice[] {
  const spanOf = recordSpansIn(text);
  return changes.flatMap(({ record, column, value }): Splice | [] => {
    const span = spanOf(table.records[record]!);
    const start = span.start + Math.max(0, text.slice(span.start, span.end).indexOf('{'));
    const source = text.slice(start, span.end);
    const object = parseTree(withoutPythonNumbers(source));
    if (object?.type !== 'object') return [];
    const written = jsonFor(value, table, findName(table.columns, column));
    const { parent, name, found } = placeOf(object, column);
    if (found)
      return { start: start + found.offset, end: start + found.offset + found.length, text: written };
    const first = parent.children![0];
    const last = parent.children!.at(-1)?.children![1];
    const end = start + (last ? last.offset + last.length : parent.offset + 1);
    if (!first) return { start: end, end, text: `${JSON.stringify(name)}: ${written}` };
    // The new field is spaced like the first one.
    const [key, inner] = first.children as [Node, Node];
    const colon = source.slice(key.offset + key.length, inner.offset);
    const indent = source.slice(parent.offset + 1, first.offset) || (colon.endsWith(' ') ? ' ' : '');
    return { start: end, end, text: `,${indent}${JSON.stringify(name)}${colon}${written}` };
  });
}

/** Python writes these, and the parser knows only numbers. Every offset stays as it is. */
function withoutPythonNumbers(source: string): string {
  return source.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|NaN|-?Infinity/g, (token) =>
    token.startsWith('"') ? token : '1'.repeat(token.length),
  );
}

/** A column's value, or else the object that should have it. A dotted name leads into nested objects. */
function placeOf(parent: Node, name: string): { parent: Node; name: string; found?: Node } {
  const fields = parent.children!.flatMap(({ children: [key, value] = [] }) =>
    value ? { key: (key!.value as string).trim(), value } : [],
  );
  const found =
    fields[
      findName(
        fields.map(({ key }) => key),
        name,
      )
    ]?.value;
  const outer = fields.find(
    ({ key, value }) => value.type === 'object' && fold(name).startsWith(`${fold(key)}.`),
  );
  return found || !outer ? { parent, name, found } : placeOf(outer.value, name.slice(outer.key.length + 1));
}

/** Numbers, booleans and lists are written as such, unless the column holds text. */
function jsonFor(value: string, { jsonColumns }: Table, column: number): string {
  if (value === '') return 'null';
  const isLiteral = isJsonLiteral(value) || Array.isArray(jsonIn(value));
  return isLiteral && (column < 0 || jsonColumns.includes(column)) ? value : JSON.stringify(value);
}
