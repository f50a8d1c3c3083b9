import path from 'node:path';
import * as vscode from 'vscode';
import { firstModel } from '../../core/authoring/firstPrompt';
import { sum } from 'd3-array';
import { bytes } from '../../core/format';
import { isHubId, partsOfHubId } from '../../core/models/identity';
import { withLocalModel } from '../../core/prompt/modelEdit';
import { withFrontMatter } from '../../core/prompt/settingEdit';
import { modelsOnOffer, removeModel, storedModels } from '../../node/models/inventory';
import { modelLocations } from '../../node/models/locations';
import { machineMemory } from '../../node/models/room';
import { choosePrompt, type PromptArgument } from '../editor/choosePrompt';
import { rewrite } from '../editor/rewrite';

interface ModelItem extends vscode.QuickPickItem {
  /** Gives the model's id or folder, asking for it if need be. `typed` is what the list was filtered by. */
  resolve?: (typed: string) => Thenable<string | undefined> | string;
}

/** Does a job once the engine has finished its work, and has let go of its model. */
export type WhileUnloaded = (job: () => Promise<unknown>) => Promise<unknown>;

/** Lists models, with what they need and what they take on disk, and writes the chosen one into the prompt. */
export async function chooseModel(given: PromptArgument, whileUnloaded: WhileUnloaded): Promise<void> {
  const uri = await choosePrompt(given, 'Choose Model');
  const id = uri && (await askForModel(uri, whileUnloaded));
  if (!uri || !id) return;
  const editor = await vscode.window.showTextDocument(uri);
  await rewrite(
    editor,
    withFrontMatter(uri.fsPath, editor.document.getText(), (yaml) => withLocalModel(yaml, id)),
  );
}

/** Its id, or its folder as the prompt would name it. With `whileUnloaded`, stored models can also be removed. */
export async function askForModel(
  prompt: vscode.Uri,
  whileUnloaded?: WhileUnloaded,
): Promise<string | undefined> {
  const chosen = await pickModel(whileUnloaded);
  const isNearby =
    chosen && path.isAbsolute(chosen) && vscode.workspace.getWorkspaceFolder(vscode.Uri.file(chosen));
  return isNearby
    ? `./${path.relative(path.dirname(prompt.fsPath), chosen).replaceAll(path.sep, '/')}`
    : chosen;
}

async function pickModel(whileUnloaded: WhileUnloaded | undefined): Promise<string | undefined> {
  const pick = vscode.window.createQuickPick<ModelItem>();
  pick.title = 'Choose Model';
  pick.placeholder = `Models run on this machine, which has ${bytes(machineMemory())} of memory`;
  const listed = await modelItems(whileUnloaded !== undefined);
  pick.items = listed;
  // Otherwise Enter would take whichever stored model comes first.
  pick.activeItems = listed.filter(({ label }) => label === firstModel);
  pick.onDidChangeValue((value) => {
    const id = value.trim();
    const isNew = isHubId(id) && !listed.some(({ label }) => label === id);
    const typed = {
      label: id,
      description: 'from Hugging Face, as typed',
      alwaysShow: true,
      resolve: () => id,
    };
    pick.items = isNew ? [typed, ...listed] : listed;
  });
  const outcome = await new Promise<{ item?: ModelItem; remove?: boolean }>((resolve) => {
    pick.onDidAccept(() => resolve({ item: pick.selectedItems[0] }));
    pick.onDidTriggerItemButton(({ item }) => resolve({ item, remove: true }));
    pick.onDidHide(() => resolve({}));
    pick.show();
  });
  const typed = pick.value.trim();
  pick.dispose();
  if (!outcome.remove) return outcome.item?.resolve?.(typed);

  const chosen = outcome.item!.label;
  // A repository's GGUF files go together.
  const label = isHubId(chosen) ? partsOfHubId(chosen).repository : chosen;
  const detail =
    "This removes its builds, and its files in Hugging Face's cache, which other programs may share. Runs and your own folders are kept.";
  if (await vscode.window.showWarningMessage(`Remove ${label}?`, { modal: true, detail }, 'Remove')) {
    await whileUnloaded!(() => removeModel(label, modelLocations(process.env)));
  }
  return pickModel(whileUnloaded);
}

/** Those on this machine, and the suggested ones that are not. */
export async function knownModels() {
  const stored = await storedModels(modelLocations(process.env));
  return {
    stored,
    offered: modelsOnOffer(machineMemory()).filter(({ id }) => !stored.some((model) => model.id === id)),
  };
}

async function modelItems(canRemove: boolean): Promise<ModelItem[]> {
  const { stored, offered } = await knownModels();
  const heading = (label: string) => ({ label, kind: vscode.QuickPickItemKind.Separator });
  const buttons = canRemove
    ? [{ iconPath: new vscode.ThemeIcon('trash'), tooltip: 'Remove from This Machine' }]
    : [];
  const total = sum(stored, (model) => model.downloadedBytes + model.builtBytes);
  return [
    heading(`on this machine, ${bytes(total)}`),
    ...stored.flatMap(({ id, downloadedBytes, builtBytes, builds, quantizations }) =>
      (quantizations.length ? quantizations.map((tag) => `${id}:${tag}`) : [id]).map((label) => ({
        label,
        detail: `${bytes(downloadedBytes + builtBytes)} on disk${builds.length ? `, ready as ${builds.sort().join(', ')}` : ''}`,
        buttons,
        resolve: () => label,
      })),
    ),
    heading('to download'),
    ...offered.map(({ id, note, downloadBytes, fit }) => ({
      label: id,
      description: note,
      detail: `${bytes(downloadBytes)} to download, ${fit} of memory`,
      resolve: () => id,
    })),
    heading('other'),
    { label: 'Another Hugging Face Model…', alwaysShow: true, resolve: askForId },
    { label: 'A Folder…', alwaysShow: true, resolve: askForFolder },
    { label: 'A GGUF File…', alwaysShow: true, resolve: askForGguf },
  ];
}

async function askForId(typed: string): Promise<string | undefined> {
  const id = await vscode.window.showInputBox({
    title: 'Choose Model',
    value: typed,
    placeHolder: 'organization/name, or organization/name:Q4_K_M for GGUF',
    validateInput: (text) =>
      isHubId(text.trim()) ? undefined : 'An id looks like HuggingFaceTB/SmolLM2-360M-Instruct.',
  });
  return id?.trim();
}

async function askForFolder(): Promise<string | undefined> {
  const options = {
    canSelectFiles: false,
    canSelectFolders: true,
    title: 'A folder with a config.json and safetensors',
  };
  return (await vscode.window.showOpenDialog(options))?.[0]?.fsPath;
}

async function askForGguf(): Promise<string | undefined> {
  // Ollama's files have no extension.
  const filters = { GGUF: ['gguf'], 'All files': ['*'] };
  return (await vscode.window.showOpenDialog({ title: 'A GGUF file of a chat model', filters }))?.[0]?.fsPath;
}
