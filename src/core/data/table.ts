/** A dataset file as it was read. */
export interface Table {
  file: string;
  /** Trimmed names. A column without one, such as a saved index, has "". */
  columns: string[];
  records: TableRecord[];
}

export interface TableRecord {
  /** The first and the last line that it takes up, from 1. */
  line: number;
  lastLine: number;
  cells: string[];
}
