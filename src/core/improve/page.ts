import type { Diagnostic } from '../diagnostics';
import type { Activity } from '../work';
import type { ImprovementWords } from './describe';

// What the page of Improve Prompt is sent, and what it can ask for.

export interface ImprovePageState {
  page: 'improve';
  title: string;
  /** The limits and choices that the search has. */
  terms: string;
  activity?: Activity;
  problems: Diagnostic[];
  soFar?: { summary: string; descriptions: string[] };
  result?: ImprovementWords;
  /** See `differenceOf`. */
  difference: string[][];
  /** Absent unless there is a change to accept. */
  offer?: 'open' | 'accepted';
  hasTestPart?: boolean;
}

export type FromImprovePage =
  | {
      kind:
        'ready' | 'cancel' | 'again' | 'accept' | 'discard' | 'showDiff' | 'test' | 'evaluate' | 'settings';
    }
  | { kind: 'openProblem'; index: number };
