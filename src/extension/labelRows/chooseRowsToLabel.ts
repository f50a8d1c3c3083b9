import * as vscode from 'vscode';
import { requireTextFile } from '../../core/labelRows/openToLabel';
import type { LabelRowsBookmark } from '../../core/labelRows/page';
import { isPromptFile } from '../../core/prompt/prompty';
import { chooseDataset, isDataset } from '../editor/chooseDataset';
import type { PromptArgument } from '../editor/choosePrompt';
import { findFiles, newestInputOf, promptPattern, runDatasetJob } from '../editor/workspace';
import { writeNewPrompt } from '../start/newPrompt';

const title = 'Label Rows';

/** A prompt says what the labels are, and where they go. A dataset that no prompt names gets one. */
export async function chooseRowsToLabel(given: PromptArgument): Promise<LabelRowsBookmark | undefined> {
  const active = vscode.window.activeTextEditor?.document.uri;
  const uri =
    (given instanceof vscode.Uri ? given : given?.resourceUri) ??
    (active?.scheme === 'file' && (isDataset(active) || isPromptFile(active.fsPath))
      ? active
      : await chooseDataset(title, 'Choose the file to label'));
  if (!uri) return undefined;
  const file = uri.fsPath;
  if (isPromptFile(file)) {
    const datasets = await datasetsOf([uri]);
    // With none, the page shows what is wrong with the prompt.
    if (datasets.length < 2) return { prompt: file, index: 0 };
    const items = datasets.map(({ name, index }) => ({ label: name, index }));
    const chosen = await vscode.window.showQuickPick(items, {
      title,
      placeHolder: 'Choose the dataset to label',
    });
    return chosen && { prompt: file, index: chosen.index };
  }

  requireTextFile(file);
  const users = (await datasetsOf(await findFiles(promptPattern))).filter((dataset) => dataset.file === file);
  if (users.length === 0) {
    const written = await writeNewPrompt(uri, title, true);
    return written && { prompt: written.file, index: 0 };
  }
  const items = users.map(({ prompt, index, name }) => ({
    label: vscode.workspace.asRelativePath(prompt),
    description: name,
    bookmark: { prompt, index },
  }));
  const placeHolder = 'Choose the prompt whose labels to use';
  return (items.length > 1 ? await vscode.window.showQuickPick(items, { title, placeHolder }) : items[0])
    ?.bookmark;
}

async function datasetsOf(prompts: vscode.Uri[]) {
  if (prompts.length === 0) return [];
  const read = await Promise.allSettled(
    prompts.map(async (uri) => newestInputOf(await vscode.workspace.openTextDocument(uri))),
  );
  const inputs = read.flatMap((one) => (one.status === 'fulfilled' ? one.value : []));
  return runDatasetJob('listPromptDatasets', inputs);
}
