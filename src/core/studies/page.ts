import type { Diagnostic } from '../diagnostics';
import type { Staleness } from '../runs/staleness';
import type { Activity } from '../work';
import type { Failure } from './failures';
import type { RankingView } from './view';

// What the study page is sent, and what it can ask for.

export interface StudyPageState {
  page: 'study';
  title: string;
  /** How many runs there are. */
  size?: string;
  activity?: Activity;
  problems: Diagnostic[];
  /** What has changed since the runs. */
  stale?: Staleness;
  failures: Failure[];
  rankings: RankingView[];
  bookmark?: StudyBookmark;
}

export interface StudyBookmark {
  store: string;
  studyId: string;
}

export type FromStudyPage =
  | { kind: 'ready' | 'evaluate' | 'cancel' | 'export' }
  | { kind: 'openRun' | 'useSettings'; id: string }
  | { kind: 'compare'; first: string; second: string }
  | { kind: 'openProblem'; index: number };
