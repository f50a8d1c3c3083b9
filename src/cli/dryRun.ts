import type { Estimable } from '../api/estimate';
import { estimateJson } from '../api/estimateJson';
import { count, noValue } from '../core/format';
import { describeModel } from '../core/predictors/kinds/predictorFor';
import type { Estimate, RunEstimate } from '../core/runs/estimate';
import { describeCostEstimate, describeEstimate, describeTime, roughly } from '../core/runs/estimateWords';
import { alignColumns } from '../report/columns';
import { exitStatus, print, printJson } from './terminal';
import type { TerminalHost } from './terminalHost';

/** Each with the runs that it applies to. */
const columns: [string, (run: RunEstimate) => string | false | undefined][] = [
  ['Rows', ({ rows }) => count(rows)],
  ['Cached', ({ cachedRows }) => cachedRows > 0 && count(cachedRows)],
  ['Requests', ({ server, requests }) => server && count(requests)],
  ['Tokens in', ({ requests, promptTokens }) => requests > 0 && `about ${roughly(promptTokens)}`],
  ['Time', (run) => run.requests + run.localPrompts > 0 && describeTime(run)],
  ['Cost', ({ server, cost }) => server?.price && describeCostEstimate(cost!)],
];

/** Prints what the job would take, and gives the exit status. */
export async function dryRun(job: Estimable, host: TerminalHost, asJson = false): Promise<number> {
  const estimate = await host.withProgress({}, (work) => job.estimate(work));
  if (asJson) printJson(estimateJson(estimate));
  else print(estimateReport(estimate));
  return estimate.failures.length ? exitStatus.badInput : exitStatus.done;
}

function estimateReport(estimate: Estimate): string {
  const { runs } = estimate;
  const subject = runs.length > 1 ? tableOf(runs) : runs.map(({ model }) => describeModel(model)).join();
  return ['A dry run: nothing was sent, downloaded or stored.', subject, describeEstimate(estimate)]
    .filter(Boolean)
    .join('\n\n');
}

function tableOf(runs: RunEstimate[]): string {
  const shown = columns.filter(([, cellOf]) => runs.some(cellOf));
  const lines = runs.map((run) => [run.name, ...shown.map(([, cellOf]) => cellOf(run) || noValue)]);
  return alignColumns([['Run', ...shown.map(([title]) => title)], ...lines], 'lr');
}
