import type { Diagnostic } from '../diagnostics';
import type { AnswerDetails } from '../runs/answerDetails';
import type { Judgement } from '../tasks/task';
import type { Role } from '../template/messages';
import type { Activity } from '../work';
import type { FoundRow, RowAddress } from './findRow';

// What the preview page is sent, and what it can ask for.

export interface Stretch {
  text: string;
  /** The expression that inserted it. Absent for the template's own text. */
  from?: string;
  isShared: boolean;
}

export interface Preview {
  dataFile: string;
  datasets: FoundRow['datasets'];
  line: number;
  number: number;
  total: number;
  gold?: string;
  isEvaluated: boolean;
  turns: { role: Role; stretches: Stretch[]; tokens: number; isCut: boolean }[];
  /** With `room`, they are the model's own count, chat template included. Without, they are estimates. */
  tokens: { all: number; shared: number; room?: number; isAtLeast?: boolean };
  /** Why the model is not sent these messages, if it is not. */
  unused?: string;
}

export interface Trial extends Pick<Judgement, 'predicted'>, AnswerDetails {
  model: string;
  isCached: boolean;
  /** Undefined for a row without gold. */
  isRight?: boolean;
  isDeferred: boolean;
  /** What a run would fit on other rows, and apply to these scores. */
  lacks?: string;
}

export interface PreviewBookmark {
  file: string;
  choice: RowAddress;
  /** A study's, to write over the prompt's own. */
  settings?: Record<string, string>;
}

export interface PreviewPageState {
  page: 'preview';
  title: string;
  /** While there is an error, it is the last one that could be made. */
  preview?: Preview;
  isOutdated: boolean;
  problems: Diagnostic[];
  canTry: boolean;
  /** Present while a row is being tried. */
  activity?: Activity;
  /** The replies so far. */
  written?: string[];
  trial?: Trial;
  bookmark: PreviewBookmark;
}

export type FromPreviewPage =
  | { kind: 'ready' | 'try' | 'cancel' | 'openData' | 'setUp' | 'dropSettings' }
  /** The page may be behind the presses, so it says how far to go, and not where to. */
  | { kind: 'step'; by: number }
  | { kind: 'showRow'; number: number }
  | { kind: 'showDataset'; index: number }
  | { kind: 'openProblem'; index: number };
