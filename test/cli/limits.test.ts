import { parquetMetadata } from 'hyparquet';
import { ByteWriter, parquetWriteBuffer } from 'hyparquet-writer';
import { writeMetadata } from 'hyparquet-writer/src/metadata.js';
import { expect, test } from 'vitest';
import { readTable } from '../../src/node/datasets/readTable';
import { assay } from '../support/cli';
import * as large from '../support/oversized';
import { promptText } from '../support/prompts';
import { scratchFolder } from '../support/scratch';

const { sheetWithCellAt, smallTable, workbookOf } = large;

/** Every size in the zip file's directory and headers is made to read 100 bytes. */
function understated(zip: Buffer): Buffer {
  for (const [signature, offset] of [
    ['PK\x03\x04', 22],
    ['PK\x01\x02', 24],
  ] as const)
    for (let at = -1; (at = zip.indexOf(signature, at + 1, 'latin1')) >= 0;)
      if (zip.readUInt32LE(at + offset) > 1e6) zip.writeUInt32LE(100, at + offset);
  return zip;
}

/** The footer is written again, to say that the file has two rows of a few bytes. */
function withModestFooter(file: Buffer): Buffer {
  const metadata = parquetMetadata(new Uint8Array(file).buffer);
  metadata.num_rows = 2n;
  for (const group of metadata.row_groups) Object.assign(group, { num_rows: 2n, total_byte_size: 10n });
  const writer = new ByteWriter();
  // The writer has its own copy of the reader's types.
  writeMetadata(writer, metadata as Parameters<typeof writeMetadata>[1]);
  const pages = file.subarray(0, file.length - 8 - metadata.metadata_length);
  return Buffer.concat([pages, new Uint8Array(writer.getBuffer()), Buffer.from('PAR1')]);
}

function parquetOfRepeatedBeginnings(): Buffer {
  const data = Array.from({ length: 5500 }, () => new Uint8Array(0)).fill(new Uint8Array(100_000).fill(97));
  const columnData = [{ name: 'text', data, type: 'BYTE_ARRAY', encoding: 'DELTA_BYTE_ARRAY' } as const];
  return Buffer.from(parquetWriteBuffer({ columnData, statistics: false, pageSize: 1e8 }));
}

test.each<[string, string, () => string | Buffer, RegExp]>([
  [
    'a cell in the last corner',
    'd.xlsx',
    () => workbookOf([sheetWithCellAt('XFD', 1_048_576)]),
    /XFD1048576 of the sheet "S1".*10,000 columns/,
  ],
  [
    'a far cell within the limit on cells',
    'd.xlsx',
    () => workbookOf([sheetWithCellAt('AT', 1_048_576)]),
    /AT1048576.*nearly all empty/,
  ],
  [
    'a far cell below a narrow table',
    'd.xlsx',
    () => workbookOf([sheetWithCellAt('B', 1_048_576)]),
    /B1048576.*nearly all empty/,
  ],
  [
    'a far cell on each of many sheets',
    'd.xlsx',
    () => workbookOf(Array<string>(50).fill(sheetWithCellAt('D', 200_000))),
    /D200000 of the sheet "S2"/,
  ],
  [
    'an empty row with a huge number',
    'd.xlsx',
    () => workbookOf([`<sheetData>${smallTable}<row r="2000000000"/></sheetData>`]),
    /more than 1,048,576 rows/,
  ],
  [
    'one long text in many cells',
    'd.xlsx',
    () => large.workbookOfOneText(5000, ' '.repeat(1e6) + 'x'),
    /Unpacked, d.xlsx has more than 500 MB/,
  ],
  [
    'a zip file that understates its sizes',
    'd.xlsx',
    () => understated(workbookOf([' '.repeat(2e7)])),
    /cannot be read as xlsx \(too many bytes/,
  ],
  [
    'a dictionary of one long text',
    'd.parquet',
    () => large.parquetOfOneText(10_000, 'a'.repeat(1e5)),
    /Unpacked, d.parquet has more than 500 MB/,
  ],
  [
    'a dictionary in each of many columns',
    'd.parquet',
    () => large.parquetOfOneText(500_000, 'a'.repeat(200), 40),
    /Unpacked, d.parquet has more than 500 MB/,
  ],
  [
    'texts that repeat the one before',
    'd.parquet',
    parquetOfRepeatedBeginnings,
    /Unpacked, d.parquet has more than 500 MB/,
  ],
  [
    'a footer that understates its rows',
    'd.parquet',
    () => withModestFooter(large.parquetOfOneText(1_100_000, 'a')),
    /more values than the file has rows/,
  ],
  ['too many cells', 'd.csv', () => large.csvOf(6000, 9000, ''), /more than 50,000,000 cells/],
  [
    'one row too many for the cells',
    'd.csv',
    () => large.csvOf(50_001, 1000, ''),
    /more than 50,000,000 cells/,
  ],
  ['too many columns', 'd.csv', () => large.csvOf(1500, 20_000), /more than 10,000 columns/],
  ['too many quoted rows', 'd.csv', () => large.csvOf(1_100_000, 2, '"a"'), /more than 1,048,576 rows/],
  [
    'other keys in every row',
    'd.jsonl',
    () => large.linesWithOwnKeys(7000),
    /d.jsonl:1499:.*1,501 different keys/,
  ],
])('%s, in %s, is refused within a small heap', async (_, name, contentOf, message) => {
  const folder = scratchFolder({ [name]: contentOf(), 'p.prompty': promptText(`data: ${name}`) });
  const { status, stderr } = await assay(folder, ['check', 'p.prompty'], {
    NODE_OPTIONS: '--max-old-space-size=160',
  }).then((ended) => ({ ...ended, stderr: ended.stdout + ended.stderr }));
  expect(stderr).toMatch(message);
  expect(status).toBe(2);
});

const cellsIn = async (workbook: Buffer, sheet?: string) =>
  (await readTable(workbook, { file: 'd.xlsx', label: ['label'], sheet })).records.map(({ cells }) => cells);

test('a workbook that only claims to be huge is read', async () => {
  const merges = '<mergeCell ref="B2:B1048576"/>'.repeat(5000) + '<mergeCell ref="C1:XFD1048576"/>';
  const rows = `${large.sheetRow(1, 'text', 'label')}${large.sheetRow(2, 'nice', 'good')}${large.sheetRow(3, 'fine')}`;
  const formatted = '<row r="1048576"><c r="XFD1048576" s="0"/></row>';
  const sheet = `<dimension ref="A1:XFD1048576"/><sheetData>${rows}${formatted}</sheetData><mergeCells>${merges}</mergeCells>`;
  expect(await cellsIn(workbookOf([sheet]))).toEqual([
    ['nice', 'good'],
    ['fine', 'good'],
  ]);
});

test('a far cell does not matter on a sheet that data.sheet does not name', async () => {
  const workbook = workbookOf([sheetWithCellAt('XFD', 1_048_576), `<sheetData>${smallTable}</sheetData>`]);
  expect(await cellsIn(workbook, 'S2')).toHaveLength(2);
});

test('delimiters and line breaks inside quotes do not count towards the limits', async () => {
  const cell = ',\n'.repeat(600_000);
  const settings = { file: 'd.csv', label: ['label'] } as Parameters<typeof readTable>[1];
  expect((await readTable(`text,label\n"a${cell}",good\n"b${cell}",bad\n`, settings)).records).toHaveLength(
    2,
  );
});
