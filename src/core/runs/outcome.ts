import { identitiesOf, type RowIdentities } from '../comparison/sameRows';
import { biasOf, calibrated } from '../tasks/single/calibration';
import { readerFor, type Reading, type ReadingRules } from '../tasks/single/reading';
import type { Run, RunRow, RunSummary } from './run';

export type Outcome = 'right' | 'wrong' | 'unparsed' | 'failed';

export interface Judgement {
  gold: string;
  predicted: string | null;
  outcome: Outcome;
  /** The answer gave no label, whether or not `answer.unparsed` counts it as one. */
  isUnread?: boolean;
  /** Its replies had nothing in them, as when a server is out of order. */
  isEmpty?: boolean;
}

export interface RowOutcome extends Judgement {
  id: string;
}

export type JudgedRow = RowOutcome & Reading & { row: RunRow };

/** All that comparing needs of a run. */
export interface RunOutcomes<V extends RowOutcome = RowOutcome> extends RunSummary {
  outcomes: V[];
  /** In the order of `outcomes`. */
  identities: RowIdentities;
}

export function outcomesOf(run: Run, outcomes = judgeRun(run)): RunOutcomes<JudgedRow> {
  const { header, ending } = run;
  let identities: RowIdentities | undefined;
  return {
    header,
    ending,
    outcomes,
    // Many runs are never compared.
    get identities() {
      return (identities ??= identitiesOf(
        header,
        outcomes.map(({ row }) => row),
      ));
    },
  };
}

/** Without the rows' texts and answers, for a thread to send or a study to keep. */
export function outcomesOnly(run: Run): RunOutcomes {
  const outcomes = judgeRun(run).map(({ id, gold, predicted, outcome, isUnread, isEmpty }) => ({
    id,
    gold,
    predicted,
    outcome,
    isUnread,
    isEmpty,
  }));
  return { header: run.header, ending: run.ending, outcomes, identities: identitiesOf(run.header, run.rows) };
}

/** Under the run's own settings. */
export function judgeRun({ header, rows }: Run): JudgedRow[] {
  return asSet(header, rows.map(judgeFor(header)));
}

/** Judges a row by itself, and so without calibration. */
export function judgeFor(rules: ReadingRules): (row: RunRow) => JudgedRow {
  const read = readerFor(rules);
  return (row) => judge(row, read(row.answer));
}

/** Calibrates rows that were judged by themselves, if the run's settings say so. */
export function asSet(rules: ReadingRules, judged: JudgedRow[]): JudgedRow[] {
  return rules.settings.answer.calibrate === 'batch' ? withCalibration(rules, judged) : judged;
}

function withCalibration({ labels, bias: fitted }: ReadingRules, judged: JudgedRow[]): JudgedRow[] {
  const bias = fitted ?? biasOf(judged);
  return bias ? judged.map((one) => judge(one.row, calibrated(one, bias, labels))) : judged;
}

function judge(row: RunRow, reading: Reading): JudgedRow {
  const { answer, gold } = row;
  const { predicted, isUnread, probabilities, confidence, labelMass, agreement, replies } = reading;
  const without = answer.kind === 'failed' ? 'failed' : 'unparsed';
  const outcome = predicted === null ? without : predicted === gold ? 'right' : 'wrong';
  return {
    row,
    id: row.id,
    gold,
    outcome,
    predicted,
    isUnread,
    isEmpty: replies?.every(({ reason }) => reason === 'empty'),
    probabilities,
    confidence,
    labelMass,
    agreement,
    replies,
  };
}
