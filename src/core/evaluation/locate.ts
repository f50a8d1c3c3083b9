import { openDataset } from '../data/dataset';
import type { TableRecord } from '../data/table';
import type { DatasetSettings } from '../settings/schema';
import type { Files } from './ports';

/** Where a run's row is in its dataset now, which may have been edited since. Undefined if it is there no more. */
export function locateRow(data: DatasetSettings, id: string, files: Files): TableRecord | undefined {
  return openDataset(files.readTable(data, undefined), data, () => undefined).rows.find(
    (row) => row.id === id,
  );
}
