import type { Diagnostic } from '../diagnostics';
import type { TaskShape } from '../tasks/task';
import type { Action, Queue, Step } from './queue';

/** What brings the page back after a reload. */
export interface LabelRowsBookmark {
  prompt: string;
  /** Which of the prompt's datasets it is. */
  index: number;
  progress?: Progress;
}

/** What the dataset does not record of a sitting. */
export interface Progress {
  /** See `destinationId`. */
  destination: string;
  /** Keys. */
  skipped: string[];
  steps: Step[];
}

export interface LabelRowsView extends Queue {
  destination: string;
  file: string;
  shape: TaskShape;
  columns: string[];
  goldColumns: string[];
  isColumnNew: boolean;
  total: number;
  /** Only labels that would survive a crash count. */
  labelled: number;
  skipped: number;
  /** How many of those are not in the dataset yet. */
  unsaved: number;
  /** About the interval, a sentence each. */
  outlook: string[];
  caution?: string;
}

export interface LabelRowsPageState {
  page: 'labelRows';
  bookmark: LabelRowsBookmark;
  /** The number of the page's last action that this state includes. */
  handled: number;
  /** Absent until the dataset has been read, and while it cannot be. */
  view?: LabelRowsView;
  problems: Diagnostic[];
  /** Labels that were given up, each with its cause. */
  refusals: string[];
}

export type FromLabelRowsPage =
  | { kind: 'act'; action: Action; number: number; destination: string }
  | { kind: 'ready' | 'showSkipped' | 'evaluate' | 'tryAgain' | 'dismissRefusals' }
  | { kind: 'openProblem'; index: number };
