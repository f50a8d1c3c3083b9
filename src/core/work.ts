/** The steps of asking a model, in order. Any other wait is only shown, and has no code. */
export type Step =
  | { code: 'sharedPrompt' | 'firstRows' | 'trainingRows' }
  | { code: 'rows'; done: number; total: number }
  | { code: 'searching'; move: string };

/** What is being waited for. No code reads a fact from the title. */
export interface Activity {
  title: string;
  /** How much is done, where that is known: of the whole study if there is a `run`, else of this wait. */
  share?: number;
  step?: Step;
  /** The step is on the rows that calibration is fitted on, and not on those that were asked for. */
  isCalibrating?: boolean;
  /** Which run of a study, counting from 1. */
  run?: { number: number; total: number };
}

export interface Work {
  signal: AbortSignal;
  onActivity: (activity: Activity) => void;
  /** Called before every request to a server, be it a retry or a check. It may throw, and none is then sent. */
  beforeRequest?: () => void;
  /** Asks for replies as they are written: each sample's text so far. */
  onText?: (texts: string[]) => void;
}
