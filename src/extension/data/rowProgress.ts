import * as vscode from 'vscode';
import type { Activity, Work } from '../../core/work';
import { plainText } from '../editor/errors';

/** Shows work on rows in a notification. Undefined if the user cancels it. */
export async function withRowProgress<T>(
  title: string,
  job: (work: Work) => Promise<T>,
): Promise<T | undefined> {
  const options = {
    location: vscode.ProgressLocation.Notification,
    title: plainText(title),
    cancellable: true,
  };
  return vscode.window.withProgress(options, async (progress, token) => {
    const controller = new AbortController();
    const { signal } = controller;
    token.onCancellationRequested(() => controller.abort());
    let shown = 0;
    const onActivity = ({ title: message, step, isCalibrating }: Activity) => {
      const done = step?.code === 'rows' && !isCalibrating ? step.done / step.total : shown;
      progress.report({ message: plainText(message), increment: 100 * (done - shown) });
      shown = done;
    };
    try {
      return await job({ signal, onActivity });
    } catch (error) {
      if (signal.aborted) return undefined;
      throw error;
    }
  });
}
