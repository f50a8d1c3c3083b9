import type { LabelledRow } from '../data/dataset';
import type { JudgedRow } from '../runs/judge';
import type { TrialPlans } from './trialPlans';
import type { Writer } from './writer';

// A move proposes edits of one kind. It is shown no checking row, and no result on one.

export type ChangeKind =
  'answers' | 'order' | 'list' | 'calibrate' | 'threshold' | 'learn' | 'examples' | 'instructions' | 'rules';

export interface Candidate {
  /** The prompt's whole new text. */
  text: string;
  kind: ChangeKind;
  /** All that differs from the user's prompt in this kind, as a sentence without its full stop. */
  description: string;
  /** It undoes any change of this kind. */
  replaces?: ChangeKind;
  /** It is one edit of the user's own prompt, which no row had a part in. The first such is measured on both halves. */
  isForeseen?: boolean;
}

export type Known = Omit<TrialPlans, 'checking'>;

export interface Situation {
  file: string;
  /** The user's prompt. */
  start: Known;
  /** It changes as candidates win. */
  readonly best: Known & { judged: JudgedRow[] };
  /** How often all moves have had their turn. */
  cycle: number;
  /** Only changes that an exported prompt can carry. */
  isPlain: boolean;
  writer?: Writer;
  /** What another prompt makes of these rows. Undefined if it has an error. */
  ask: (text: string, rows: LabelledRow[]) => Promise<JudgedRow[] | undefined>;
  /** Tells the user why something was not tried. */
  note(message: string): void;
}

export interface Move {
  /** As in "Trying other answer words". */
  name: string;
  /** The share of the time after which it starts no further candidate in one cycle. */
  timeShare: number;
  /** Yields rounds of rival candidates. Each round is judged before the next is asked for. */
  propose(situation: Situation): AsyncIterable<Candidate[]> | Iterable<Candidate[]>;
}
