import { isDisagreement } from '../comparison/compare';
import { viewComparison, viewHistory, type Against } from '../comparison/page';
import { textOf } from '../data/text';
import { cautionsFor } from './cautions';
import {
  describeCounts,
  describeExamples,
  describeGeneration,
  describeModel,
  describeWork,
} from './describe';
import type { JudgedRow } from './outcome';
import { rowsPerPage, type RowDetails, type RowQuery, type RowView, type RunView } from './page';
import { outputOf } from './reading';
import { filterRows, firstRows, saidMore } from './rowList';
import { hasCutOffReply, repliesOf, statusOf, type Run, type RunSummary } from './run';
import { describeCalibration, type Summary } from './summary';

const longestPreview = 400;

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
    replies: repliesOf(row.answer).map(({ text, thinking, isCutOff }, i) => ({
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
      const isCutOff = hasCutOffReply(row.answer);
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
