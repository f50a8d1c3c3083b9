import { needsDataSetting } from '../../core/data/neededSetting';
import { unpackedName, type Table, type TableRecord } from '../../core/data/table';
import { quote } from '../../core/names';
import type { DatasetSettings } from '../../core/settings/datasetSchema';
import { fence, fenceError } from './fence';
import { isBlank, tableOfGrid, type GridSettings } from './grid';
import { detectDelimiter, isSpaced, quotings, readRecords, type Quoting } from './records';

const delimiterNames = new Map([
  [',', 'commas'],
  [';', 'semicolons'],
  ['\t', 'tabs'],
]);

export type CsvSettings = GridSettings & Pick<DatasetSettings, 'delimiter'>;

/** How a table's cells are written in its file. */
export interface CsvLayout {
  delimiter: string;
  quoting?: Quoting;
  isSpaced: boolean;
  /** Each column's place among a record's cells. */
  origins: number[];
  header?: TableRecord;
}

export function readCsv(saved: string, settings: CsvSettings): Table {
  return readCsvWithLayout(saved, settings).table;
}

export function readCsvWithLayout(saved: string, settings: CsvSettings): { table: Table; layout: CsvLayout } {
  const { file } = settings;
  // Excel reads and writes a first line that names the delimiter.
  const [separatorLine = '', named] = /^"?sep=(.)"?[,;\t]*(?:\r\n?|\n)/i.exec(saved) ?? [];
  const text = saved.slice(separatorLine.length);
  const given = settings.delimiter?.replace(/^(\\t|tab)$/, '\t');
  const delimiter =
    given ?? named ?? detectDelimiter(text, /\.(tsv|tab)$/i.test(unpackedName(file)) ? '\t' : ',');
  const { records, quoting } = readRecords(file, text, delimiter, separatorLine ? 2 : 1);
  const fenced = records.find(
    ({ cells: [first, ...others] }) =>
      first!.length < 30 && !/\n/.test(first!) && fence.test(first!) && others.every(isBlank),
  );
  if (fenced) throw fenceError(file, fenced.line);
  const advice = `Put quotes around a cell that holds ${quote(delimiter)} or a line break, or set data.delimiter if the file uses another, or data.header if the header is further down.`;
  const { origins, header, ...grid } = tableOfGrid(records, settings, {
    advice,
    detail: needsDataSetting('delimiter'),
  });
  const format = `${delimiter === '\t' ? 'TSV' : 'CSV'} with ${delimiterNames.get(delimiter) ?? quote(delimiter)}`;
  const reading = [format, ...(quoting ? [quotings[quoting]] : []), ...grid.reading];
  return {
    table: { ...grid, file, reading, jsonColumns: [], wantsMark: false, hasDecimalCommas: delimiter === ';' },
    layout: { delimiter, quoting, isSpaced: isSpaced(text, delimiter), origins, header },
  };
}
