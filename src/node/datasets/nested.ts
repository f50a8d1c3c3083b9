import { checkSize, isMostlyEmpty, limits, type Table, type TableRecord } from '../../core/data/table';
import { inputError, wholeLine } from '../../core/diagnostics';
import { count } from '../../core/format';
import { fold, quote } from '../../core/names';
import { jsonOf, savedJsonOf, type ObjectValue, type Value } from './jsonValues';
import { argilla } from './tools/argilla';
import { chat } from './tools/chat';
import { labelStudio } from './tools/labelStudio';
import type { DerivedField, RowTool } from './tools/rowTool';

const tools: RowTool[] = [labelStudio, argilla, chat];

const cellOf = (value: Value) =>
  value.kind === 'string' ? value.text : value.kind === 'null' ? '' : jsonOf(value);

/** Makes a table of objects. A nested field is a column with a dotted name, and a list is one cell. */
export class NestedRows {
  private readonly columns: string[] = [];
  private readonly byName = new Map<string, number>();
  private readonly byFoldedName = new Map<string, number>();
  private readonly textColumns = new Set<number>();
  private readonly objectNames = new Set<string>();
  private readonly records: TableRecord[] = [];
  private values = 0;
  private tool: RowTool | undefined;
  /** By name, with their cells by row. They become columns once all of the file's own are known. */
  private readonly derived = new Map<
    string,
    DerivedField & { cells: Map<number, string>; hasText?: boolean }
  >();

  constructor(
    private readonly file: string,
    private readonly keepsJson = false,
  ) {}

  add(object: ObjectValue, place: Omit<TableRecord, 'cells'>): void {
    const cells: string[] = [];
    const visit = (name: string, value: Value) => {
      if (value.kind === 'object') {
        this.objectNames.add(name);
        value.items.forEach((item, i) => visit(`${name}.${value.keys[i]!.trim()}`, item));
        return;
      }
      const column = this.columnFor(name, cells);
      if (cells[column] !== undefined) {
        throw inputError(
          wholeLine(this.file, place.line),
          `This row has two fields named ${quote(name)}. Rename one.`,
        );
      }
      if (value.kind === 'string') this.textColumns.add(column);
      cells[column] = cellOf(value);
      this.values++;
    };
    object.items.forEach((item, i) => visit(object.keys[i]!.trim(), item));
    this.derive(object);
    this.records.push({ ...place, cells, ...(this.keepsJson && { json: savedJsonOf(object) }) });
    checkSize(this.file, this.records.length, this.columns.length + this.derived.size, place.line);
    if (isMostlyEmpty(this.records.length * this.columns.length, this.values))
      throw inputError(
        wholeLine(this.file, place.line),
        `The rows so far have ${count(this.columns.length)} different keys, such as ${quote(this.columns.at(-1)!)}, and each key is a column. That makes more than ${count(limits.mostlyEmptyCells)} cells that are nearly all empty, which is the limit. Give all rows the same keys, as in {"id": "…", "text": "…"}.`,
      );
  }

  table(reading: string[]): Table {
    const { file, records, tool } = this;
    const own = this.columns;
    const fields = [...this.derived.values()];
    const isTaken = ({ name }: DerivedField) => this.byFoldedName.has(fold(name));
    const columns = [...own, ...fields.map((field) => (isTaken(field) ? field.otherName : field.name))];
    records.forEach((record, row) => {
      record.cells = columns.map((_, i) => record.cells[i] ?? fields[i - own.length]?.cells.get(row) ?? '');
    });
    const jsonColumns = [...columns.keys()].filter(
      (i) => !this.textColumns.has(i) && !fields[i - own.length]?.hasText,
    );
    const table = {
      file,
      reading,
      columns,
      jsonColumns,
      wantsMark: false,
      records,
      objectFields: this.objectFields(),
    };
    if (!tool || fields.length === 0) return table;

    // Where the file has a column of that name itself, it is the likelier one.
    const inRole = (role: DerivedField['role']) =>
      fields.flatMap((field, i) =>
        field.role === role ? (this.byFoldedName.get(fold(field.name)) ?? own.length + i) : [],
      );
    return {
      ...table,
      reading: [...reading, tool.reading],
      derived: new Map(fields.map(({ source }, i) => [own.length + i, this.byFoldedName.get(fold(source))!])),
      likely: {
        gold: inRole('gold'),
        text: [...inRole('text'), ...[...own.keys()].filter((i) => tool.isContent?.(own[i]!))],
      },
    };
  }

  private objectFields(): Map<number, number[]> {
    const fieldsOf = (name: string) =>
      this.columns.flatMap((other, i) => (other.startsWith(`${name}.`) ? i : []));
    return new Map(
      this.columns.flatMap((name, i) => (this.objectNames.has(name) ? [[i, fieldsOf(name)] as const] : [])),
    );
  }

  private derive(object: ObjectValue): void {
    for (const tool of this.tool ? [this.tool] : tools) {
      const fields = tool.derive(object);
      if (!fields) continue;
      this.tool = tool;
      for (const field of fields) {
        const column = this.derived.get(fold(field.name)) ?? {
          ...field,
          cells: new Map<number, string>(),
          hasText: false,
        };
        column.cells.set(this.records.length, cellOf(field.value));
        column.hasText ||= field.value.kind === 'string';
        this.derived.set(fold(field.name), column);
      }
      return;
    }
  }

  /** A name in another letter case is the same column, unless one row has both. */
  private columnFor(name: string, cells: string[]): number {
    const known = this.byName.get(name);
    if (known !== undefined) return known;
    const alike = this.byFoldedName.get(fold(name));
    if (alike !== undefined && cells[alike] === undefined) return alike;
    const column = this.columns.push(name) - 1;
    this.byName.set(name, column);
    if (alike === undefined) this.byFoldedName.set(fold(name), column);
    return column;
  }
}
