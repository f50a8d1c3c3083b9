import { checkSize, type Table, type TableRecord } from '../../core/data/table';
import { inputError, wholeLine } from '../../core/diagnostics';
import { fold, quote } from '../../core/names';
import { jsonOf, type Value } from './jsonValues';

/** Makes a table of objects. A nested field is a column with a dotted name, and a list is one cell. */
export class NestedRows {
  private readonly columns: string[] = [];
  private readonly byName = new Map<string, number>();
  private readonly byFoldedName = new Map<string, number>();
  private readonly textColumns = new Set<number>();
  private readonly records: TableRecord[] = [];

  constructor(private readonly file: string) {}

  add(object: Value & { kind: 'object' }, place: Omit<TableRecord, 'cells'>): void {
    const cells: string[] = [];
    const visit = (name: string, value: Value) => {
      if (value.kind === 'object') {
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
      cells[column] = value.kind === 'string' ? value.text : value.kind === 'null' ? '' : jsonOf(value);
    };
    object.items.forEach((item, i) => visit(object.keys[i]!.trim(), item));
    this.records.push({ ...place, cells });
    checkSize(this.file, this.records.length, this.columns.length, place.line);
  }

  table(reading: string[]): Table {
    const { file, columns, records } = this;
    for (const record of records) record.cells = columns.map((_, i) => record.cells[i] ?? '');
    const jsonColumns = [...columns.keys()].filter((column) => !this.textColumns.has(column));
    return { file, reading, columns, jsonColumns, wantsMark: false, records };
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
