import { existsSync } from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { lastResults } from '../../core/runs/history';
import type { Staleness } from '../../core/runs/staleness';
import { findFiles, promptPattern, staleness, storeOf, studyPattern } from '../editor/workspace';
import type { Evaluations } from '../evaluate/evaluations';
import type { ListedRun, RunCatalog } from '../runs/runCatalog';
import { studiesAmong } from '../runs/studyRuns';
import { FileItem, RunItem, StudyRunsItem } from './items';

type Item = FileItem | StudyRunsItem | RunItem;

const fileOf = ({ header }: ListedRun) => header.study?.file ?? header.prompt.file;

/** The workspace's prompts and studies, each with its runs. Runs of a file that is gone stay listed. */
export class PromptTree implements vscode.TreeDataProvider<Item>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly catalog: RunCatalog,
    private readonly evaluations: Evaluations,
    onDidChangeFiles: vscode.Event<void>,
  ) {
    const events: vscode.Event<unknown>[] = [
      onDidChangeFiles,
      catalog.onDidChange,
      vscode.workspace.onDidChangeWorkspaceFolders,
    ];
    const refresh = () => {
      this.changed.fire(undefined);
    };
    this.subscriptions = vscode.Disposable.from(this.changed, ...events.map((event) => event(refresh)));
  }

  getTreeItem(item: Item): vscode.TreeItem {
    return item;
  }

  async getChildren(parent?: Item): Promise<Item[]> {
    if (parent instanceof RunItem) return [];
    const isRunning = ({ header }: ListedRun) => this.evaluations.writing(header) !== undefined;
    if (parent instanceof FileItem && parent.runs[0]?.header.study)
      return studiesAmong(parent.runs).map((study) => new StudyRunsItem(study, study.runs.some(isRunning)));
    if (parent) {
      const { runs } = parent instanceof FileItem ? parent : parent.study;
      // That the older ones are stale goes without saying.
      const stale = new Map<ListedRun, Staleness | undefined>();
      for (const run of lastResults(runs)) stale.set(run, await staleness([run]));
      return runs.map((run) => new RunItem(run, isRunning(run), stale.get(run)));
    }

    const { prompts, runs } = await this.contents();
    const files = new Set([...prompts, ...runs.map(fileOf)]);
    return [...files].sort().map((file) => {
      const own = runs.filter((run) => fileOf(run) === file);
      return new FileItem(file, own, existsSync(file));
    });
  }

  async contents(): Promise<{ prompts: string[]; stores: string[]; runs: ListedRun[] }> {
    const prompts = (await findFiles(promptPattern, studyPattern)).map(({ fsPath }) => fsPath);
    const folders = (vscode.workspace.workspaceFolders ?? []).map(({ uri }) =>
      path.join(uri.fsPath, 'any.prompty'),
    );
    const stores = new Set([...prompts, ...folders].map(storeOf));
    const runs = (await Promise.all([...stores].map((store) => this.catalog.inStore(store))))
      .flat()
      .filter((run) => vscode.workspace.getWorkspaceFolder(vscode.Uri.file(fileOf(run))));
    return { prompts, stores: [...stores], runs };
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}
