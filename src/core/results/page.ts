import { textOf } from '../data/text';
import type { Diagnostic } from '../diagnostics';
import type { Activity } from '../evaluation/ports';
import type { Message } from '../template/messages';
import { cautionsFor, describeCounts, describeExamples, describeModel, describeWork } from './describe';
import { computeFigures, type Figures } from './figures';
import type { JudgedRow, Verdict } from './outcome';
import { filterRows, firstRows, type RowFilter } from './rowList';
import { statusOf, type Run, type ShownExample } from './run';

// What the results page is sent, and what it can ask for. It holds one page of rows at a time.

export const rowsPerPage = 50;
const longestPreview = 400;

export interface RowQuery {
  filter: RowFilter;
  page: number;
  /** The ids of the rows whose details are open. */
  expanded: string[];
}

export const firstQuery: RowQuery = { filter: { kind: 'all' }, page: 0, expanded: [] };

export interface RowDetails {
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
  details?: RowDetails;
}

export interface RunView {
  id: string;
  started: string;
  status: ReturnType<typeof statusOf>;
  dataFile: string;
  model: string;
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
}

export type FromPage =
  | { kind: 'ready' | 'evaluate' | 'cancel' | 'openData' }
  | { kind: 'query'; query: RowQuery }
  | { kind: 'openRow' | 'showRun'; id: string }
  | { kind: 'openExample'; id: string; line: number }
  | { kind: 'openProblem'; index: number };

export function viewRun(run: Run, judged: readonly JudgedRow[], query: RowQuery): RunView {
  const { header } = run;
  const figures = computeFigures(header.labels, judged);
  const matching = filterRows(judged, query.filter);
  const page = Math.max(0, Math.min(query.page, Math.ceil(matching.length / rowsPerPage) - 1));

  const details = ({ row, probabilities, labelMass }: JudgedRow): RowDetails => ({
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
      const { row, gold, predicted, outcome, confidence } = one;
      const preview = textOf(row, header.textColumns).slice(0, longestPreview);
      const view = { id: row.id, line: row.line, preview, gold, predicted, outcome, confidence };
      return query.expanded.includes(row.id) ? { ...view, details: details(one) } : view;
    });

  const summary = describeExamples(header, run.rows);
  return {
    id: header.id,
    started: header.started,
    status: statusOf(run),
    dataFile: header.settings.data.file,
    model: describeModel(header.model),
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
    rows,
  };
}
