import type { Work } from '../work';
import type { Limits } from './budget';
import type { Finding } from './improvement';
import type { Move } from './move';
import type { TrialPlans } from './trialPlans';
import type { WriterModel } from './writer';

// What a search is given, and what it gives.

export interface SearchPlan {
  file: string;
  start: TrialPlans;
  moves: Move[];
  limits: Limits;
  isPlain: boolean;
  writer?: WriterModel;
  plan(texts: string[], signal: AbortSignal): Promise<(TrialPlans | undefined)[]>;
}

/** Its figures are on the choosing rows, and so too high. Those on the checking rows would tempt one to stop at a peak. */
export interface BestSoFar {
  text: string;
  metric: Finding['metric'];
  rows: number;
  before: number | null;
  value: number | null;
  descriptions: string[];
}

export interface SearchWork extends Work {
  onBest?: (best: BestSoFar) => void;
}

export interface Improvement extends Finding {
  /** The improved prompt. Absent unless there are `changes`. */
  text?: string;
  /** As in "the dev part of tickets.csv". */
  source: string;
  choosingRows: number;
  candidates: number;
  seconds: number;
  requests: number;
  stoppedBy: 'time' | 'requests' | 'cancel' | 'done';
  /** What could not be tried, and why. */
  notes: string[];
}
