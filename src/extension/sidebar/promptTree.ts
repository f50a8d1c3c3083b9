import { existsSync } from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import type { Evaluations } from '../evaluate/evaluations';
import type { ListedRun, RunCatalog } from '../runs/runCatalog';
import { promptPattern, storeOf } from '../workspace';
import { PromptItem, RunItem } from './items';

/** The workspace's prompts, each with its runs. Runs of a prompt that is gone stay listed. */
export class PromptTree implements vscode.TreeDataProvider<PromptItem | RunItem>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly catalog: RunCatalog,
    private readonly evaluations: Evaluations,
  ) {
    const watcher = vscode.workspace.createFileSystemWatcher(promptPattern, false, true, false);
    const events: vscode.Event<unknown>[] = [
      watcher.onDidCreate,
      watcher.onDidDelete,
      catalog.onDidChange,
      vscode.workspace.onDidChangeWorkspaceFolders,
    ];
    const refresh = () => {
      this.changed.fire(undefined);
    };
    this.subscriptions = vscode.Disposable.from(
      watcher,
      this.changed,
      ...events.map((event) => event(refresh)),
    );
  }

  getTreeItem(item: PromptItem | RunItem): vscode.TreeItem {
    return item;
  }

  async getChildren(parent?: PromptItem | RunItem): Promise<(PromptItem | RunItem)[]> {
    if (parent instanceof RunItem) return [];
    if (parent)
      return parent.runs.map((run) => new RunItem(run, this.evaluations.writing(run.header) !== undefined));

    const { prompts, runs } = await this.contents();
    const files = new Set([...prompts, ...runs.map(({ header }) => header.prompt.file)]);
    return [...files].sort().map((file) => {
      const own = runs.filter(({ header }) => header.prompt.file === file);
      return new PromptItem(file, own, existsSync(file));
    });
  }

  async contents(): Promise<{ prompts: string[]; runs: ListedRun[] }> {
    const prompts = (await vscode.workspace.findFiles(promptPattern, '**/node_modules/**')).map(
      ({ fsPath }) => fsPath,
    );
    const folders = (vscode.workspace.workspaceFolders ?? []).map(({ uri }) =>
      path.join(uri.fsPath, 'any.prompty'),
    );
    const stores = new Set([...prompts, ...folders].map(storeOf));
    const runs = (await Promise.all([...stores].map((store) => this.catalog.inStore(store))))
      .flat()
      .filter(({ header }) => vscode.workspace.getWorkspaceFolder(vscode.Uri.file(header.prompt.file)));
    return { prompts, runs };
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}
