import * as vscode from 'vscode';
import { changesBetween } from '../../core/comparison/describe';
import { isResult, lastRunBefore } from '../../core/runs/history';
import type { RunSummary } from '../../core/runs/run';
import { RunStore } from '../../node/store/runStore';

/** A step of the walkthrough is complete when its work has succeeded, and not when its button is clicked. */
export async function completeStep(step: 'example' | 'result' | 'comparison' | 'ownPrompt'): Promise<void> {
  await vscode.commands.executeCommand('setContext', `assay.done.${step}`, true);
}

export async function noteProgress(run: RunSummary, store: string): Promise<void> {
  if (!isResult(run) || run.ending!.headline.rows === 0) return;
  await completeStep('result');
  const last = lastRunBefore(run.header, (await new RunStore(store).list()).runs);
  if (last && changesBetween(last.header, run.header).length) await completeStep('comparison');
}
