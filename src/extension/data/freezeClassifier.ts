import * as vscode from 'vscode';
import { checkFreezing } from '../../api/freeze';
import type { Host } from '../../api/host';
import { baseName } from '../../core/format';
import { describeFrozen } from '../../core/frozen/describe';
import { frozenEnding } from '../../core/frozen/fileName';
import { choosePrompt, type PromptArgument } from '../editor/choosePrompt';
import { plainText } from '../editor/errors';
import { isTrustedFor, newestInputOf } from '../editor/workspace';
import { confirmCost } from '../host/confirmCost';
import { chooseOutput, openOutput } from './chooseOutput';
import { withRowProgress } from './rowProgress';

const title = 'Freeze Classifier';

export async function freezeClassifier(given: PromptArgument, host: Host): Promise<void> {
  const prompt = (await isTrustedFor('Freezing')) && (await choosePrompt(given, title));
  if (!prompt) return;
  const input = await newestInputOf(await vscode.workspace.openTextDocument(prompt));
  const checked = await checkFreezing(input, host);
  const defaultUri = vscode.Uri.file(input.file.replace(/\.prompty$/i, '') + frozenEnding);
  const output = await chooseOutput({ title, defaultUri }, checked.inputs);
  if (!output) return;
  const subject = baseName(input.file);
  const frozen = await withRowProgress(
    `Freezing ${subject}`,
    async (work) => (await confirmCost(checked, 'Freeze', subject, work)) && checked.run(output, work),
  );
  if (!frozen) return;
  const name = baseName(output.file);
  // A notification shows only its first line, unless it has a button.
  const advice = `To answer over HTTP, run: assay serve ${name}`;
  void vscode.window
    .showInformationMessage(plainText([...describeFrozen(frozen, name), advice].join(' ')), 'Open')
    .then((open) => open && openOutput(output.file));
}
