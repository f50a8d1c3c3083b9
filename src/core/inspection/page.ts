import type { Diagnostic } from '../diagnostics';
import type { Inspection } from './inspect';
import type { ListedRow } from './listing';

// What the dataset page is sent, and what it can ask for.

export interface DataPageState {
  page: 'data';
  title: string;
  /** For a dataset by itself. A prompt names its own gold column. */
  canChooseGold: boolean;
  isReading: boolean;
  /** Absent until the file has been read for the first time. */
  inspections?: Inspection[];
  problems: Diagnostic[];
}

export type FromDataPage =
  | { kind: 'ready' | 'inspectAgain' | 'drawSample' }
  | { kind: 'chooseGold'; column: string }
  | { kind: 'openRow'; dataset: number; row: Pick<ListedRow, 'id' | 'line'> }
  | { kind: 'showMore'; key: string; amount: number }
  | { kind: 'openProblem'; index: number };
