import type { Sheet } from '../../core/data/table';
import type { Contents } from './writeOutput';

/** A way of saving a table. */
export interface TableFormat {
  /** Throws if the format cannot hold it. */
  check?(sheet: Sheet): void;
  contentsOf(sheet: Sheet): Contents | Promise<Contents>;
  /** Undefined if every cell is saved as it is. */
  noteOnChanges?(sheet: Sheet): string | undefined;
}

export const rowsAtOnce = 2000;
