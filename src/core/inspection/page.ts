import type { Diagnostic } from '../diagnostics';
import type { Inspection } from './inspect';

// What the dataset page is sent, and what it can ask for.

export interface DataPageState {
  page: 'data';
  title: string;
  /** For a dataset by itself. A prompt names its own gold column. */
  canChooseGold: boolean;
  /** Absent while the file is being read. */
  inspections?: Inspection[];
  problems: Diagnostic[];
}

export type FromDataPage =
  | { kind: 'ready' | 'inspectAgain' | 'drawSample' }
  | { kind: 'chooseGold'; column: string }
  | { kind: 'openCopy'; dataset: number; id: string; line: number }
  | { kind: 'openProblem'; index: number };
