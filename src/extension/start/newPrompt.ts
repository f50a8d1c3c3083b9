import { existsSync } from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { firstModel } from '../../core/authoring/firstPrompt';
import { columnForNewGold } from '../../core/authoring/unlabelledPrompt';
import { unpackedName } from '../../core/data/table';
import { adviceOnLargerModel } from '../../node/models/largerModel';
import { chooseDataset, isDataset } from '../editor/chooseDataset';
import { plainText } from '../editor/errors';
import { runDatasetJob } from '../editor/workspace';
import { askForLabels } from './askForLabels';
import { askForBegunGold, askForGoldColumns, askForTexts, askToRead, settlingGold } from './questions';
import { completeStep } from './walkthrough';

export async function newPrompt(given: unknown): Promise<void> {
  const title = 'New Prompt from Dataset';
  const active = vscode.window.activeTextEditor?.document.uri;
  const uri =
    given instanceof vscode.Uri
      ? given
      : active && isDataset(active)
        ? active
        : await chooseDataset(title, 'Choose a dataset. It does not need labels yet');
  const written = uri && (await writeNewPrompt(uri, title));
  if (written?.lacksGold)
    await vscode.commands.executeCommand('assay.labelRows', vscode.Uri.file(written.file));
}

/** Writes a prompt beside the dataset, under a name that is free, and opens it. Undefined if the user backs out. */
export async function writeNewPrompt(
  dataset: vscode.Uri,
  title: string,
  isForLabelling = false,
): Promise<{ file: string; lacksGold: boolean } | undefined> {
  const read = await askToRead(dataset.fsPath, title);
  const found = read && (await (isForLabelling ? askForBegunGold : askForGoldColumns)(read.survey, title));
  if (!found) return undefined;
  const lacksGold = isForLabelling || found.length === 0;
  const known = read.survey.begun.find(({ name }) => name === found[0])?.labels ?? [];
  const answers = lacksGold ? await askForLabels(title, known) : undefined;
  if (lacksGold && !answers) return undefined;
  const gold = found.length ? found : [columnForNewGold(read.survey)];
  const text = await askForTexts(read.survey, gold, title);
  if (!text) return undefined;

  const { dir, name } = path.parse(unpackedName(read.file));
  let promptFile = path.join(dir, `${name}.prompty`);
  for (let number = 2; existsSync(promptFile); number++)
    promptFile = path.join(dir, `${name}-${number}.prompty`);
  const model = vscode.workspace.getConfiguration('assay').get('newPromptModel', '').trim() || firstModel;
  const choices = { file: read.file, promptFile, gold, text, model, modelAdvice: adviceOnLargerModel(model) };
  const written = await settlingGold(read.overrides, title, (overrides) =>
    answers
      ? runDatasetJob('draftUnlabelledPrompt', { ...choices, ...answers, overrides })
      : runDatasetJob('draftFirstPrompt', { ...choices, overrides }),
  );
  if (written === undefined) return undefined;
  await vscode.workspace.fs.writeFile(vscode.Uri.file(promptFile), Buffer.from(written.text));
  await vscode.window.showTextDocument(vscode.Uri.file(promptFile), { preview: false });
  if (written.note) void vscode.window.showInformationMessage(plainText(written.note));
  await completeStep('ownPrompt');
  return { file: promptFile, lacksGold };
}
