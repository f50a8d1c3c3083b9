import { gunzipSync } from 'node:zlib';
import { getBOMEncoding } from '@exodus/bytes/encoding.js';
import { needsDataSetting } from '../../core/data/neededSetting';
import { checkCellLengths, limits, unpackedName, type KeepsJson, type Table } from '../../core/data/table';
import { inputError, messageOf, wholeLine } from '../../core/diagnostics';
import { baseName, bytes as formatBytes } from '../../core/format';
import type { DatasetSettings } from '../../core/settings/datasetSchema';
import { withoutGuards } from '../outputs/formulaGuard';
import { readCsv } from './csv';
import { decode } from './decode';
import { readJson } from './json';
import { readLines } from './lines';
import { refuseMarkdownTable } from './markdownTable';

// Lines of comment may come first.
const opensWithObject = /^\s*(?:(?:#|\/\/).*[\r\n]\s*){0,10}(?:\[\s*)?\{\s*(["'])[^"'\r\n]*\1\s*:/;

/** By its name, or since it opens with an object and no setting says that it has lines or cells. */
export function holdsJson(text: string, { file, columns, delimiter, header }: DatasetSettings): boolean {
  if (/\.(jsonl?|ndjson)$/i.test(unpackedName(file))) return true;
  return (columns ?? delimiter ?? header) === undefined && opensWithObject.test(text.slice(0, 100_000));
}

/** `content` is a file's bytes, or its text in an editor. The name's ending says which format it has. */
export async function readTable(
  content: Buffer | string,
  settings: DatasetSettings & KeepsJson,
): Promise<Table> {
  const table =
    typeof content === 'string' ? readText(content, settings) : await readBytes(content, settings);
  checkCellLengths(table);
  return withoutGuards(table);
}

function unpack(bytes: Buffer, file: string): Buffer {
  try {
    return gunzipSync(bytes, { maxOutputLength: limits.bytes });
  } catch (error) {
    throw inputError(
      wholeLine(file, 1),
      error instanceof RangeError
        ? `Unpacked, ${baseName(file)} has more than ${formatBytes(limits.bytes)}, which is the limit. Split it.`
        : `${baseName(file)} cannot be unpacked as gzip (${messageOf(error)}). Get it again, or if it is unpacked already, take .gz off its name.`,
    );
  }
}

async function readBytes(saved: Buffer, settings: DatasetSettings): Promise<Table> {
  const { file, encoding } = settings;
  const name = unpackedName(file);
  const bytes = name === file ? saved : unpack(saved, file);
  // These two readers take a while to load, and most runs need neither.
  if (/\.(parquet|pq)$/i.test(name)) return (await import('./parquet')).readParquet(bytes, settings);
  if (/\.xls[xm]$/i.test(name)) return (await import('./xlsx')).readXlsx(bytes, settings);
  if (/\.(xls|ods|numbers|gz|tar|tgz|zip|bz2|xz|zst|arrow|feather)$/i.test(name)) {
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
      needsDataSetting('encoding'),
    );
  }
  if (holdsJson(text, settings)) return readJson(text, settings);
  refuseMarkdownTable(file, text);
  return readLines(text, settings, /\.txt$/i.test(unpackedName(file))) ?? readCsv(text, settings);
}
