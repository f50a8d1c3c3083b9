import { needsDataSetting } from '../../core/data/neededSetting';
import { unpackedName, type Table } from '../../core/data/table';
import { quote } from '../../core/names';
import type { DatasetSettings } from '../../core/settings/schema';
import { fence, fenceError } from './fence';
import { isBlank, tableOfGrid, type GridSettings } from './grid';
import { detectDelimiter, readRecords } from './records';

const delimiterNames = new Map([
  [',', 'commas'],
  [';', 'semicolons'],
  ['\t', 'tabs'],
]);

export type CsvSettings = GridSettings & Pick<DatasetSettings, 'delimiter'>;

export function readCsv(saved: string, settings: CsvSettings): Table {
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
  const { origins, ...grid } = tableOfGrid(records, settings, {
    advice,
    detail: needsDataSetting('delimiter'),
  });
  const format = `${delimiter === '\t' ? 'TSV' : 'CSV'} with ${delimiterNames.get(delimiter) ?? quote(delimiter)}`;
  const reading = [format, ...(quoting ? [quoting] : []), ...grid.reading];
  return { ...grid, file, reading, jsonColumns: [], wantsMark: false, hasDecimalCommas: delimiter === ';' };
}
