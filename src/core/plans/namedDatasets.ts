import { diagnosticsIn, InputError, type Diagnostic, type NamedDataset } from '../diagnostics';
import type { ReadSettings, RowSource } from '../settings/read';
import type { DatasetSettings } from '../settings/datasetSchema';

// A prompt can name several datasets, and a quick fix must change only the one that has the fault.

/** The settings that a source's file is read with. A bare path takes the evaluated dataset's column settings. */
export function sourceSettings(
  read: ReadSettings,
  source: RowSource,
  data: DatasetSettings,
): DatasetSettings | undefined {
  const from = read.settings[source]?.from;
  return from && read.barePaths.includes(source) ? { ...columnSettingsOf(data), file: from.file } : from;
}

export function evaluatedDataset(read: ReadSettings, index: number): NamedDataset {
  const setting = ['data', index];
  return { setting, place: read.placeOf(...setting, 'file'), settings: read.settings.data[index]! };
}

export function sourceDataset(read: ReadSettings, source: RowSource, index: number): NamedDataset {
  const [setting, settings] = [[source, 'from'], sourceSettings(read, source, read.settings.data[index]!)];
  return { setting, place: read.placeOf(...setting, 'file'), settings: settings ?? {} };
}

export function ofDataset(dataset: NamedDataset, diagnostics: Diagnostic[]): Diagnostic[] {
  return diagnostics.map((one) => (one.detail && !one.dataset ? { ...one, dataset } : one));
}

/** Says of the errors that `work` throws which dataset was being read. */
export async function withDataset<T>(dataset: NamedDataset, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (thrown) {
    throw new InputError(ofDataset(dataset, diagnosticsIn(thrown)));
  }
}

/** Without those that choose or group rows. */
export function columnSettingsOf({
  where,
  group,
  split,
  limit,
  ...others
}: DatasetSettings): DatasetSettings {
  return others;
}
