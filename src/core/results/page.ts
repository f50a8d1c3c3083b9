import type { Diagnostic } from '../diagnostics';
import type { Activity } from '../evaluation/ports';
import type { Message } from '../template/messages';
import { cautionsFor, describeCounts, describeModel, describeWork, rowText } from './describe';
import { computeFigures, type Figures } from './figures';
import type { JudgedRow, Verdict } from './outcome';
import { listRows, type RowFilter } from './rowList';
import { statusOf, type Run } from './run';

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
  work: string;
  cautions: string[];
  figures: Figures;
  query: RowQuery;
  /** How many rows pass the query's filter. */
  matching: number;
  rows: RowView[];
}

export interface PageState {
  title: string;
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
  | { kind: 'openRow'; id: string }
  | { kind: 'openProblem'; index: number };

export function viewRun(run: Run, judged: readonly JudgedRow[], query: RowQuery): RunView {
  const { header } = run;
  const figures = computeFigures(header.labels, judged);
  const matching = listRows(judged, query.filter);
  const page = Math.max(0, Math.min(query.page, Math.ceil(matching.length / rowsPerPage) - 1));

  const details = ({ row, probabilities, labelMass }: JudgedRow): RowDetails => ({
    probabilities: (probabilities ?? [])
      .map((probability, i) => ({ label: header.labels[i]!.name, probability }))
      .sort((a, b) => b.probability - a.probability),
    labelMass,
    messages: row.messages ?? [],
    cells: header.columns.flatMap((column, i) => (column ? { column, value: row.cells[i]! } : [])),
    failure: row.answer.kind === 'failed' ? row.answer.reason : undefined,
  });
  const rows = matching.slice(page * rowsPerPage, (page + 1) * rowsPerPage).map((one): RowView => {
    const { row, gold, predicted, outcome, confidence } = one;
    const preview = rowText(header, row).slice(0, longestPreview);
    const view = { id: row.id, line: row.line, preview, gold, predicted, outcome, confidence };
    return query.expanded.includes(row.id) ? { ...view, details: details(one) } : view;
  });

  return {
    id: header.id,
    started: header.started,
    status: statusOf(run),
    dataFile: header.settings.data.file,
    model: describeModel(header.model),
    positive: header.settings.positive,
    counts: describeCounts(header, figures),
    work: describeWork(run),
    cautions: [...cautionsFor(header, figures, judged), ...header.warnings],
    figures,
    query: { ...query, page },
    matching: matching.length,
    rows,
  };
}
