import { getBOMEncoding } from '@exodus/bytes/encoding.js';
import { checkCellLengths, type Table } from '../../core/data/table';
import { inputError, wholeLine } from '../../core/diagnostics';
import { baseName } from '../../core/format';
import type { DatasetSettings } from '../../core/settings/schema';
import { readCsv } from './csv';
import { decode } from './decode';
import { readJson } from './json';

export const isJsonFile = (file: string): boolean => /\.(jsonl?|ndjson)$/i.test(file);

/** `content` is a file's bytes, or its text in an editor. The name's ending says which format it has. */
export async function readTable(content: Buffer | string, settings: DatasetSettings): Promise<Table> {
  const table =
    typeof content === 'string' ? readText(content, settings) : await readBytes(content, settings);
  checkCellLengths(table);
  return table;
}

async function readBytes(bytes: Buffer, settings: DatasetSettings): Promise<Table> {
  const { file, encoding } = settings;
  // These two readers take a while to load, and most runs need neither.
  if (/\.(parquet|pq)$/i.test(file)) return (await import('./parquet')).readParquet(bytes, file);
  if (/\.xls[xm]$/i.test(file)) return (await import('./xlsx')).readXlsx(bytes, settings);
  if (/\.(xls|ods|numbers|gz|zip|arrow|feather)$/i.test(file)) {
    throw inputError(
      wholeLine(file, 1),
      `Assay does not read this format. Save ${baseName(file)} as CSV, TSV, JSON Lines, JSON, Parquet or xlsx.`,
    );
  }
  const mark = getBOMEncoding(bytes);
  const table = readText(decode(file, bytes, encoding), settings);
  table.reading.splice(1, 0, mark ? `${mark.toUpperCase()} with a byte-order mark` : (encoding ?? 'UTF-8'));
  return { ...table, wantsMark: mark !== null };
}

function readText(text: string, settings: DatasetSettings): Table {
  const { file } = settings;
  if (text.includes('\0')) {
    throw inputError(
      wholeLine(file, text.split('\0', 1)[0]!.split(/\r\n?|\n/).length),
      'There is a NUL character here. Remove it, or if the file is UTF-16 without a byte-order mark, set data.encoding to utf-16le.',
    );
  }
  return isJsonFile(file) ? readJson(text, settings) : readCsv(text, settings);
}
