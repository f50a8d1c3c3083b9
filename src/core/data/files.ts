import type { Place } from '../diagnostics';
import type { DatasetSettings } from '../settings/datasetSchema';
import type { KeepsJson, Table } from './table';

export interface Files {
  /** An absolute path: relative to the file that names it, or else to the working directory. */
  resolve(path: string, namedIn: string | undefined): string;
  /** The path by which the file `namedIn` would name `file`, with forward slashes. */
  relative(file: string, namedIn: string): string;
  isFolder(path: string): boolean;
  exists(path: string): boolean;
  readText(file: string, place: Place | undefined): string;
  /** As `resolve`, for a path that must not lead out of the workspace. */
  resolveInside(path: string, namedIn: string): string;
  /** Stands for a file's contents as they were last read. */
  digestOf(file: string): string;
  /** `place` is where the file was named, for the message when it cannot be opened. */
  readTable(dataset: DatasetSettings & KeepsJson, place: Place | undefined): Promise<Table>;
}
