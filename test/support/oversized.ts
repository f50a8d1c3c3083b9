import { strToU8, zipSync } from 'fflate';
import { parquetWriteBuffer } from 'hyparquet-writer';

// Small files that stand for very large tables, for the tests and the benchmark of the limits.

const textCell = (address: string, text: string) =>
  `<c r="${address}" t="inlineStr"><is><t>${text}</t></is></c>`;

export const sheetRow = (row: number, ...texts: string[]) =>
  `<row r="${row}">${texts.map((text, i) => textCell(`${'ABC'[i]!}${row}`, text)).join('')}</row>`;

export const smallTable =
  sheetRow(1, 'text', 'label') + sheetRow(2, 'nice', 'good') + sheetRow(3, 'poor', 'bad');

/** Each sheet is the XML inside its `worksheet`. They are named S1, S2 and so on. */
export function workbookOf(sheets: string[], sharedStrings: string[] = []): Buffer {
  const each = (write: (number: number) => string) => sheets.map((_, i) => write(i + 1)).join('');
  const type = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
  const parts = {
    'xl/workbook.xml': `<workbook xmlns:r="${type}"><sheets>${each((n) => `<sheet name="S${n}" sheetId="${n}" r:id="r${n}"/>`)}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships>${each((n) => `<Relationship Id="r${n}" Type="${type}/worksheet" Target="worksheets/sheet${n}.xml"/>`)}</Relationships>`,
    'xl/sharedStrings.xml': `<sst>${sharedStrings.map((text) => `<si><t>${text}</t></si>`).join('')}</sst>`,
    ...Object.fromEntries(
      sheets.map((xml, i) => [`xl/worksheets/sheet${i + 1}.xml`, `<worksheet>${xml}</worksheet>`]),
    ),
  };
  return Buffer.from(
    zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)]))),
  );
}

export function sheetWithCellAt(column: string, row: number): string {
  return `<sheetData>${smallTable}<row r="${row}">${textCell(`${column}${row}`, 'x')}</row></sheetData>`;
}

export function workbookOfOneText(rows: number, text: string): Buffer {
  const all = Array.from(
    { length: rows },
    (_, i) => `<row r="${i + 2}"><c r="A${i + 2}" t="s"><v>0</v></c></row>`,
  );
  return workbookOf([`<sheetData>${sheetRow(1, 'text', 'label')}${all.join('')}</sheetData>`], [text]);
}

/** Each column's dictionary holds the text once. */
export function parquetOfOneText(rows: number, text: string, columns = 1): Buffer {
  const data = Array.from({ length: rows }, () => text);
  const columnData = Array.from(
    { length: columns },
    (_, i) => ({ name: i ? `c${i}` : 'text', data, type: 'STRING', encoding: 'RLE_DICTIONARY' }) as const,
  );
  return Buffer.from(parquetWriteBuffer({ columnData, statistics: false, rowGroupSize: rows }));
}

export function csvOf(rows: number, columns: number, cell = '1'): string {
  const header = ['text', 'label', ...Array.from({ length: columns - 2 }, (_, i) => `c${i}`)].join();
  return `${header}\n${`${Array<string>(columns).fill(cell).join()}\n`.repeat(rows)}`;
}

export function linesWithOwnKeys(rows: number): string {
  return Array.from({ length: rows }, (_, i) => `{"text":"t${i}","label":"l${i % 2}","key${i}":1}\n`).join(
    '',
  );
}
