import { openDataset } from '../data/dataset';
import type { TableRecord } from '../data/table';
import type { DatasetSettings } from '../settings/schema';
import type { Files } from './ports';

export interface Located extends TableRecord {
  columns: string[];
}

/** Where a run's row is in its dataset now, which may have been edited since. Undefined if it is there no more. */
export async function locateRow(
  data: DatasetSettings,
  id: string,
  files: Files,
): Promise<Located | undefined> {
  const table = await files.readTable(data, undefined);
  const row = openDataset(table, data, () => undefined, false).rows.find((one) => one.id === id);
  return row && { ...table.records[row.index]!, columns: table.columns };
}
