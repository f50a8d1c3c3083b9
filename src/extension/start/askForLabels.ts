import * as vscode from 'vscode';
import { labelsIn } from '../../core/authoring/unlabelledPrompt';
import { faultsOf } from '../../core/diagnostics';
import type { ValueTask } from '../../core/settings/schema';
import { plainText } from '../editor/errors';

const tasks: (vscode.QuickPickItem & { task: ValueTask })[] = [
  { label: 'One Label', description: 'for each row', task: 'single' },
  { label: 'Any Number of Labels', description: 'for each row', task: 'multiple' },
  { label: 'A Grade', description: 'the labels go from the lowest to the highest', task: 'graded' },
];

/** For gold that is still to be given. `known` are the labels so far. Undefined if the user backs out. */
export async function askForLabels(
  title: string,
  known: string[],
): Promise<{ labels: string[]; task: ValueTask } | undefined> {
  const faultIn = (text: string) => faultsOf(() => labelsIn(text))[0]?.message;
  const list = await vscode.window.showInputBox({
    title,
    prompt: 'Which labels will you give the rows? Put commas between them.',
    value: known.join(', '),
    placeHolder: 'billing, shipping, other',
    ignoreFocusOut: true,
    validateInput(text) {
      const fault = faultIn(text);
      return fault && plainText(fault);
    },
  });
  if (list === undefined) return undefined;
  const chosen = await vscode.window.showQuickPick(tasks, {
    title,
    placeHolder: 'What does a row get?',
    ignoreFocusOut: true,
  });
  return chosen && { labels: labelsIn(list), task: chosen.task };
}
