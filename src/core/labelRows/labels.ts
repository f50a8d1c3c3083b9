import type { DatasetSettings } from '../settings/datasetSchema';
import type { TaskShape } from '../tasks/task';

// What is kept of a label between the key press and the dataset.

/** All that it takes to find a row and write its gold, without the prompt. */
export interface Destination {
  /** With an absolute path. Its `label` names every gold column. */
  data: DatasetSettings;
  shape: TaskShape;
  /** The columns that a row's key is made from. */
  keyColumns: string[];
}

export interface RowToLabel {
  /** See `rowKeysOf`. */
  key: string;
  line: number;
  /** One for each column that is shown. */
  cells: string[];
  /** Its gold cells before it was labelled, which undoing puts back. */
  goldCells: string[];
  /** Those of its fields that have gold already. */
  known?: string;
  /** Rows with one number are not independent. Absent if the split does not evaluate this row. */
  group?: number;
}

export interface GivenLabel {
  destination: Destination;
  row: RowToLabel;
  gold: string;
  /** It takes that gold back. */
  isUndo?: boolean;
}

/** Equal for destinations in which a key means the same row, and gold has the same form. */
export function destinationId({ data, shape, keyColumns }: Destination): string {
  return JSON.stringify([data.file, data.label, shape.task, keyColumns]);
}
