import * as vscode from 'vscode';
import type { Estimable } from '../../api/estimate';
import type { Work } from '../../core/work';

const defaultLimit = 1;

/**
 * Whether to go on. It asks only if the cost is large, and shows the figures that `--dry-run` prints.
 * `action` is what would be done, as in "Evaluate", and `subject` is what to, as in "tickets.prompty".
 */
export async function confirmCost(
  job: Estimable,
  action: string,
  subject: string,
  work: Work,
): Promise<boolean> {
  if (!job.mayBePaid) return true;
  const estimate = await job.estimate(work);
  work.signal.throwIfAborted();
  const [{ isLargeCost }, { describeEstimate }] = await Promise.all([
    import('../../core/runs/largeCost'),
    import('../../core/runs/estimateWords'),
  ]);
  const limit = vscode.workspace.getConfiguration('assay').get('confirmCostAbove', defaultLimit);
  if (!isLargeCost(estimate, limit)) return true;
  const choice = await vscode.window.showWarningMessage(
    `${action} ${subject} at this cost?`,
    { modal: true, detail: describeEstimate(estimate) },
    action,
  );
  work.signal.throwIfAborted();
  return choice === action;
}
