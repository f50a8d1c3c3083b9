import { parquetMetadata, parquetRead, parquetSchema, type FileMetaData } from 'hyparquet';
import type { KeepsJson, Table } from '../../core/data/table';
import { InputError, inputError, messageOf, wholeLine } from '../../core/diagnostics';
import { baseName } from '../../core/format';
import { quote } from '../../core/names';
import { dateText } from './dates';
import type { Value } from './jsonValues';
import { NestedRows } from './nested';
import { boundedCompressors, checkPages, decodedSizeCheck, rowsIn } from './parquetSize';
import { classNamesIn } from './tools/huggingFace';

const cellsAtOnce = 2_000_000;

export async function readParquet(
  bytes: Uint8Array,
  { file, keepsJson }: { file: string } & KeepsJson,
): Promise<Table> {
  const buffer = new Uint8Array(bytes).buffer;
  const rows = new NestedRows(file, keepsJson);
  try {
    const metadata = parquetMetadata(buffer);
    const { children } = parquetSchema(metadata);
    const keys = children.map(({ element }) => element.name);
    checkPages(file, bytes, metadata, keys.length);
    const columns = await readColumns(file, buffer, metadata, keys);
    for (let i = 0, end = rowsIn(metadata); i < end; i++) {
      const items = children.map(({ element: { name, type, converted_type } }) => {
        const data = columns.get(name)![i];
        if (converted_type === 'DECIMAL' && Math.abs(Number(data)) >= 1e15)
          throw inputError(
            wholeLine(file, i + 1),
            `The decimal in ${quote(name)} has more digits than can be read exactly. Save that column as text.`,
          );
        return valueOf(type === 'FLOAT' && typeof data === 'number' ? shortestFloat32(data) : data);
      });
      rows.add({ kind: 'object', keys, items }, { line: i + 1, lastLine: i + 1 });
    }
    const table = rows.table(['Parquet']);
    const named = [...classNamesIn(metadata.key_value_metadata)].filter(([name]) =>
      table.columns.includes(name),
    );
    if (named.length === 0) return table;
    const classNames = new Map(named.map(([name, names]) => [table.columns.indexOf(name), names]));
    return { ...table, reading: [...table.reading, 'classes named by the schema'], classNames };
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw inputError(
      wholeLine(file, 1),
      `${baseName(file)} cannot be read as Parquet (${messageOf(error)}). Export it again.`,
    );
  }
}

/** A few at a time, so that a file that unpacks past the limit is refused before the rest of it is decoded. */
async function readColumns(file: string, buffer: ArrayBuffer, metadata: FileMetaData, names: string[]) {
  const rows = rowsIn(metadata);
  const columnsAtOnce = Math.ceil(cellsAtOnce / Math.max(1, rows));
  const checkSizeWith = decodedSizeCheck(file);
  const columns = new Map<string, unknown[]>();
  for (let first = 0; first < names.length; first += columnsAtOnce) {
    const some = names.slice(first, first + columnsAtOnce);
    for (const name of some) columns.set(name, new Array<unknown>(rows));
    await parquetRead({
      file: buffer,
      metadata,
      compressors: boundedCompressors,
      columns: some,
      onChunk({ columnName, columnData, rowStart }) {
        const column = columns.get(columnName)!;
        for (let i = 0; i < columnData.length; i++) column[rowStart + i] = columnData[i];
      },
    });
    for (const name of some) checkSizeWith(columns.get(name)!);
  }
  return columns;
}

/** Its 0.1 would otherwise read 0.10000000149011612. */
function shortestFloat32(value: number): number {
  for (let digits = 1; digits < 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return short;
  }
  return value;
}

function valueOf(data: unknown): Value {
  if (data === null || data === undefined || Number.isNaN(data)) return { kind: 'null' };
  if (typeof data === 'string') return { kind: 'string', text: data };
  if (typeof data === 'number' && !Number.isFinite(data)) return { kind: 'string', text: String(data) };
  if (typeof data === 'number' || typeof data === 'bigint' || typeof data === 'boolean')
    return { kind: 'literal', text: String(data) };
  if (data instanceof Date) return { kind: 'string', text: dateText(data) };
  if (data instanceof Uint8Array) return { kind: 'string', text: Buffer.from(data).toString('base64') };
  if (Array.isArray(data)) return { kind: 'list', items: data.map((item) => valueOf(item)) };
  return { kind: 'object', keys: Object.keys(data), items: Object.values(data).map((item) => valueOf(item)) };
}
