import { inputError, RunError } from '../diagnostics';
import { aboutModel } from '../predictors/kinds/predictorFor';
import type { JudgedRow } from '../runs/judge';
import { firstRows, type Track } from './race';
import { openTrial } from './trial';
import type { TrialPlans } from './trialPlans';

// One pass over the rows may take this share of the time, or of the requests, so that many candidates fit.
const shareOfPass = 1 / 16;
const shareOfSpareRows = 1 / 4;
const leastRows = 2 * firstRows;

export function notAPrompt(what: string) {
  return inputError(
    undefined,
    `This model is a ${what}, which never sees the prompt, so there is nothing to improve. Name a chat model.`,
  );
}

/** Judges the user's prompt on as many rows as the budget allows each candidate. */
export async function judgeStart({ choosing, checking }: TrialPlans, { services, options, budget }: Track) {
  const trial = await openTrial(choosing, services, options);
  const { ignoresPromptAs } = aboutModel(trial.identity);
  if (ignoresPromptAs) throw notAPrompt(ignoresPromptAs);

  const requestsOfRow = choosing.answer.generate?.samples ?? 1;
  const isServed = choosing.header.settings.model.url !== undefined;
  const affordable = isServed ? (shareOfPass * budget.limits.requests) / requestsOfRow : Infinity;
  const began = performance.now();
  const loadedBefore = trial.costs.loadingSeconds;
  let judged: JudgedRow[] = [];
  let [rows, secondsOfRow] = [0, 0];
  do {
    judged = await trial.first((rows += firstRows));
    const seconds = (performance.now() - began) / 1000 - (trial.costs.loadingSeconds - loadedBefore);
    budget.startClock(seconds);
    const computed = judged.filter(({ row }) => !row.cached).length;
    secondsOfRow = computed ? seconds / computed : 0;
  } while (
    rows < Math.max(choosing.rows.length, checking.rows.length) &&
    (rows < leastRows ||
      (rows + firstRows <= affordable && (rows + firstRows) * secondsOfRow <= shareOfPass * budget.seconds))
  );

  const failures = judged.flatMap(({ row: { answer } }) => (answer.kind === 'failed' ? answer.reason : []));
  if (2 * failures.length > judged.length)
    throw new RunError(
      `Most rows fail, so no prompt can be measured. The first failure was: ${failures[0]!}`,
    );
  const checked = await (await openTrial(checking, services, options)).first(rows);
  /** How many more rows of each half two prompts can be measured on, with some of the budget that is left. */
  const spareRows = () => {
    const spare = (left: number, all: number) => Math.max(0, Math.min(left / 2, shareOfSpareRows * all)) / 4;
    const inTime = secondsOfRow ? spare(budget.secondsLeft, budget.seconds) / secondsOfRow : Infinity;
    const inRequests = isServed
      ? spare(budget.requestsLeft, budget.limits.requests) / requestsOfRow
      : Infinity;
    return Math.floor(Math.min(inTime, inRequests));
  };
  return { judged, checked, secondsOfPass: secondsOfRow * checked.length, spareRows };
}
