import { existsSync } from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { firstModel } from '../../core/authoring/firstPrompt';
import { unpackedName } from '../../core/data/table';
import { adviceOnLargerModel } from '../../node/models/largerModel';
import { chooseDataset, isDataset } from '../editor/chooseDataset';
import { plainText } from '../editor/errors';
import { runDatasetJob } from '../editor/workspace';
import { askForGoldColumns, askForTexts, askToRead, settlingGold } from './questions';
import { completeStep } from './walkthrough';

const title = 'New Prompt from Dataset';

/** Writes a prompt beside the dataset, under a name that is free, and opens it. */
export async function newPrompt(given: unknown): Promise<void> {
  const active = vscode.window.activeTextEditor?.document.uri;
  const uri =
    given instanceof vscode.Uri
      ? given
      : active && isDataset(active)
        ? active
        : await chooseDataset(title, 'Choose a file with labelled rows');
  const read = uri && (await askToRead(uri.fsPath, title));
  const gold = read && (await askForGoldColumns(read.survey, title));
  const text = gold && (await askForTexts(read.survey, gold, title));
  if (!text) return;

  const { dir, name } = path.parse(unpackedName(read.file));
  let promptFile = path.join(dir, `${name}.prompty`);
  for (let number = 2; existsSync(promptFile); number++)
    promptFile = path.join(dir, `${name}-${number}.prompty`);
  const model = vscode.workspace.getConfiguration('assay').get('newPromptModel', '').trim() || firstModel;
  const written = await settlingGold(read.overrides, title, (overrides) =>
    runDatasetJob('draftFirstPrompt', {
      file: read.file,
      overrides,
      promptFile,
      gold,
      text,
      model,
      modelAdvice: adviceOnLargerModel(model),
    }),
  );
  if (written === undefined) return;
  await vscode.workspace.fs.writeFile(vscode.Uri.file(promptFile), Buffer.from(written.text));
  await vscode.window.showTextDocument(vscode.Uri.file(promptFile), { preview: false });
  if (written.note) void vscode.window.showInformationMessage(plainText(written.note));
  await completeStep('ownPrompt');
}
