import type { Answer } from '../models/answer';
import type { Fitted } from '../tasks/task';

// What a run holds beside its own rows, for the raters' table and for a stability check.

/** A rater's place in `RunHeader.raters`, their answer, and the vote of the row's other raters, which is null if tied. */
export type Vote = [rater: number, own: string, others: string | null];

export interface Raters {
  names: string[];
  /** Nothing says who gave each vote, so one name may stand for several people. */
  areByPosition: boolean;
}

/** A row whose raters are tied. It has no gold, and counts only beside each rater. */
interface TiedAnswer {
  of: 'tied';
  index: number;
  /** As in `RunRow`. */
  group?: number;
  votes: Vote[];
  answer: Answer;
}

/** Changes that should not matter. `none` is for a model that samples. */
export const changeNames = ['none', 'labelOrder', 'exampleOrder', 'typos', 'swap'] as const;
export type ChangeName = (typeof changeNames)[number];

export const changeTitles: Record<ChangeName, string> = {
  none: 'No change, sampled again',
  labelOrder: 'Labels in reverse order',
  exampleOrder: 'Examples in reverse order',
  typos: 'Typos in the text',
  swap: 'The two inputs swapped',
};

/** The answer for one of the run's rows, after a change. */
export interface ChangedAnswer {
  of: ChangeName;
  index: number;
  /** The row's text, if the change was to that. */
  text?: string;
  answer: Answer;
}

export type FurtherAnswer = TiedAnswer | ChangedAnswer;

export interface StabilityCheck {
  /** `fitted` is set where the changed prompt got a bias or a threshold of its own, from other rows. */
  made: { change: ChangeName; fitted?: Fitted }[];
  skipped: { change: ChangeName; reason: string }[];
}

/** Whether it gives another prompt, on which all is fitted again. The other changes try the same classifier on other input. */
export const changesPrompt = (change: ChangeName): boolean => change !== 'typos' && change !== 'swap';
