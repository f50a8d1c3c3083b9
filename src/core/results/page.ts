import type { ComparisonView, HistoryPoint } from '../comparison/page';
import type { Diagnostic } from '../diagnostics';
import type { Activity } from '../evaluation/ports';
import type { Found } from '../replies/findAnswer';
import type { Message } from '../template/messages';
import type { Figures } from './figures';
import type { Verdict } from './outcome';
import type { RowFilter } from './rowList';
import type { Reply, ShownExample, statusOf } from './run';

// What the results page is sent, and what it can ask for. It holds one page of rows at a time.

export const rowsPerPage = 50;

export interface RowQuery {
  filter: RowFilter;
  /** Of those, only the rows whose reply said more than the label. */
  saidMore: boolean;
  page: number;
  /** The ids of the rows whose details are open. */
  expanded: string[];
}

export const firstQuery: RowQuery = { filter: { kind: 'all' }, saidMore: false, page: 0, expanded: [] };

export type ReplyView = Pick<Reply, 'text' | 'thinking' | 'isCutOff'> & { found?: Found };

export interface RowDetails {
  replies: ReplyView[];
  probabilities: { label: string; probability: number }[];
  labelMass: number | null;
  messages: Message[];
  /** Where they are not the run's fixed ones. */
  examples: ShownExample[];
  cells: { column: string; value: string }[];
  failure?: string;
}

export interface RowView extends Verdict {
  id: string;
  line: number;
  preview: string;
  confidence: number | null;
  /** The start of what the model said, where that was not just a label. */
  said?: string;
  /** The compared run's prediction, where it is another. Null is unparsed. */
  before?: string | null;
  isCutOff: boolean;
  details?: RowDetails;
}

export interface RunView {
  id: string;
  started: string;
  status: ReturnType<typeof statusOf>;
  dataFile: string;
  model: string;
  generation?: string;
  isVote: boolean;
  /** The label that unparsed rows count as. */
  unparsedAs?: string;
  calibration?: string;
  comparison?: ComparisonView;
  history: HistoryPoint[];
  positive?: string;
  counts: string;
  reading: string;
  examples?: { summary: string; file: string; fixed: ShownExample[] };
  work: string;
  cautions: string[];
  figures: Figures;
  query: RowQuery;
  /** How many rows pass the query's filter. */
  matching: number;
  /** How many pass it and said more than the label. */
  saidMore: number;
  rows: RowView[];
}

export interface PageState {
  page: 'results';
  title: string;
  /** The runs of one evaluation, if it has several datasets. */
  datasets: { runId: string; file: string }[];
  /** Present while an evaluation is going on. */
  activity?: Activity;
  /** Why the evaluation did not start, or did not finish. */
  problems: Diagnostic[];
  run?: RunView;
  /** Lets the page come back after a reload. */
  bookmark?: Bookmark;
}

export interface Bookmark {
  store: string;
  runId: string;
  /** The run that it was compared with, if the user chose one. */
  against?: Bookmark;
}

export type FromPage =
  | { kind: 'ready' | 'evaluate' | 'cancel' | 'openData' | 'diffPrompts' }
  | { kind: 'query'; query: RowQuery }
  | { kind: 'openRow' | 'showRun' | 'openRun'; id: string }
  | { kind: 'openExample'; id: string; line: number }
  | { kind: 'openProblem'; index: number };
