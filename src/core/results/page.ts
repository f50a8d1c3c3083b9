import { isDisagreement } from '../comparison/compare';
import {
  viewComparison,
  viewHistory,
  type Against,
  type ComparisonView,
  type HistoryPoint,
} from '../comparison/page';
import { textOf } from '../data/text';
import type { Diagnostic } from '../diagnostics';
import type { Activity } from '../evaluation/ports';
import type { Found } from '../replies/findAnswer';
import type { Message } from '../template/messages';
import { cautionsFor } from './cautions';
import {
  describeCounts,
  describeExamples,
  describeGeneration,
  describeModel,
  describeWork,
} from './describe';
import type { Figures } from './figures';
import type { JudgedRow, Verdict } from './outcome';
import { outputOf } from './reading';
import { filterRows, firstRows, saidMore, type RowFilter } from './rowList';
import { statusOf, type Reply, type Run, type RunRow, type RunSummary, type ShownExample } from './run';
import { describeCalibration, type Summary } from './summary';

// What the results page is sent, and what it can ask for. It holds one page of rows at a time.

export const rowsPerPage = 50;
const longestPreview = 400;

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

const repliesOf = ({ answer }: RunRow) => (answer.kind === 'replies' ? answer.replies : []);

export function viewRun(
  run: Run,
  { judged, figures, calibration }: Summary,
  query: RowQuery,
  { against, history = [] }: { against?: Against; history?: RunSummary[] } = {},
): RunView {
  const { header } = run;
  const changed = new Map(against?.pairs?.filter(isDisagreement).map((pair) => [pair.second.row.id, pair]));
  const filtered = filterRows(judged, query.filter, changed);
  const wordy = filtered.filter(saidMore);
  const matching = query.saidMore ? wordy : filtered;
  const page = Math.max(0, Math.min(query.page, Math.ceil(matching.length / rowsPerPage) - 1));

  const details = ({ row, probabilities, labelMass, replies }: JudgedRow): RowDetails => ({
    replies: repliesOf(row).map(({ text, thinking, isCutOff }, i) => ({
      text,
      thinking,
      isCutOff,
      found: replies![i]!.found,
    })),
    probabilities: (probabilities ?? [])
      .map((probability, i) => ({ label: header.labels[i]!.name, probability }))
      .sort((a, b) => b.probability - a.probability),
    labelMass,
    messages: row.messages ?? [],
    examples: (row.examples ?? []).map(([id, line, gold]) => ({ id, line, gold })),
    cells: header.columns.flatMap((column, i) => (column ? { column, value: row.cells[i]! } : [])),
    failure: row.answer.kind === 'failed' ? row.answer.reason : undefined,
  });
  const rows = firstRows(matching, (page + 1) * rowsPerPage)
    .slice(page * rowsPerPage)
    .map((one): RowView => {
      const { row, gold, predicted, outcome, confidence, isUnread } = one;
      const output = isUnread || saidMore(one) ? [outputOf(header.model, row.answer)].flat()[0] : undefined;
      const said = output?.slice(0, longestPreview);
      const isCutOff = repliesOf(row).some((reply) => reply.isCutOff);
      const preview = textOf(row, header.textColumns).slice(0, longestPreview);
      const view = {
        id: row.id,
        line: row.line,
        preview,
        gold,
        predicted,
        outcome,
        confidence,
        isUnread,
        said,
        isCutOff,
        before: changed.get(row.id)?.first.predicted,
      };
      return query.expanded.includes(row.id) ? { ...view, details: details(one) } : view;
    });

  const summary = describeExamples(header, run.rows);
  return {
    id: header.id,
    started: header.started,
    status: statusOf(run),
    dataFile: header.settings.data.file,
    model: describeModel(header.model),
    generation: describeGeneration(header),
    isVote: judged.some(({ agreement }) => agreement !== null),
    unparsedAs: header.settings.answer.unparsed,
    calibration: calibration ? describeCalibration(calibration) : undefined,
    comparison: against && viewComparison(header, against),
    history: viewHistory(history),
    positive: header.settings.positive,
    counts: describeCounts(header, figures),
    reading: header.reading.join(', '),
    examples:
      summary === undefined
        ? undefined
        : { summary, file: header.settings.examples!.from.file, fixed: header.examples },
    work: describeWork(run),
    cautions: [...cautionsFor(header, figures, judged), ...header.warnings],
    figures,
    query: { ...query, page },
    matching: matching.length,
    saidMore: wordy.length,
    rows,
  };
}
