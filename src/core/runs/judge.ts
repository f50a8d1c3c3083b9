import type { Answer } from '../models/answer';
import { taskFor } from '../tasks/kinds/taskFor';
import type { Fitted, Judgement, Reading, ReadingRules, Task, TaskSettings, TaskShape } from '../tasks/task';
import type { Run, RunHeader, RunRow, RunSummary } from './run';

// From a run's raw answers to judged rows. Runs store no judgement, so reading them by better rules costs nothing.

export type JudgedRow = Judgement & Reading & { id: string; row: RunRow };

/** What judging needs of a run's header. */
interface JudgingRules extends TaskShape, Pick<RunHeader, 'model'> {
  settings: Pick<ReadingRules, 'answer' | 'data'>;
}

export function readerFor(rules: JudgingRules): (answer: Answer) => Reading {
  return taskFor(rules).readerFor({ ...rules.settings, model: rules.model });
}

/** Under the run's own settings. */
export function judgeRun(run: Run): JudgedRow[] {
  const unfitted = run.rows.map(judgeUnfitted(run.header));
  return applyFitted(run.header, unfitted, fittedFor(run, unfitted));
}

/** Judges each row by its own answer, without anything that is fitted. */
export function judgeUnfitted(rules: JudgingRules): (row: RunRow) => JudgedRow {
  const [task, read] = [taskFor(rules), readerFor(rules)];
  return (row) => judge(task, row, read(row.answer));
}

/** What the run stored. One that has not ended, or is of the first release, is fitted on the rows that it has. */
export function fittedFor({ header, ending }: RunSummary, unfitted: readonly Reading[]): Fitted | undefined {
  return header.fitted ?? ending?.fitted ?? taskFor(header).fit(unfitted, header.settings.answer);
}

export function applyFitted(
  settings: TaskSettings,
  unfitted: JudgedRow[],
  fitted: Fitted | undefined,
): JudgedRow[] {
  const task = taskFor(settings);
  return fitted ? unfitted.map((one) => judge(task, one.row, task.decide(one, fitted))) : unfitted;
}

function judge(task: Task, row: RunRow, reading: Reading): JudgedRow {
  const { answer, gold } = row;
  const { predicted, isUnread, probabilities, confidence, labelMass, agreement, replies, guess } = reading;
  const without = answer.kind === 'failed' ? 'failed' : guess === undefined ? 'unparsed' : 'deferred';
  return {
    row,
    id: row.id,
    gold,
    group: row.group ?? row.index,
    outcome: predicted === null ? without : task.isRight(gold, predicted) ? 'right' : 'wrong',
    predicted,
    isUnread,
    isEmpty: replies?.every(({ reason }) => reason === 'empty'),
    isValidJson: replies?.[0]?.isValidJson,
    guess,
    probabilities,
    confidence,
    labelMass,
    agreement,
    replies,
  };
}
