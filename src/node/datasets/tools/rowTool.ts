import type { ObjectValue, Value } from '../jsonValues';

/** A field that Assay works out from one of the row's own, which stays as it is. */
export interface DerivedField {
  name: string;
  /** The name to use where the file has a field called `name` already. */
  otherName: string;
  value: Value;
  /** The column that it comes from. */
  source: string;
  role?: 'gold' | 'text';
}

/** A tool whose export nests each row's text or gold too deeply for a column to name it. */
export interface RowTool {
  /** How the file was read, as a phrase. */
  reading: string;
  /** Undefined if the row is not in this tool's form. */
  derive(row: ObjectValue): DerivedField[] | undefined;
  /** Whether a column of the export can hold the text, as opposed to the tool's own records. */
  isContent?(column: string): boolean;
}
