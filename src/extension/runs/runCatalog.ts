import { existsSync, watch, type FSWatcher } from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { lastRunIn } from '../../api/compare';
import type { Comparison } from '../../core/comparison/compare';
import { formatDiagnostic, messageOf } from '../../core/diagnostics';
import type { RunSummary } from '../../core/runs/run';
import { RunStore } from '../../node/store/runStore';
import { runDatasetJob, storeOf } from '../editor/workspace';

export interface ListedRun extends RunSummary {
  store: string;
}

// A run in a terminal appends to its file many times a second.
const refreshDelay = 1000;

/** The stored runs, kept current whichever process writes them. */
export class RunCatalog implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly lists = new Map<string, Promise<ListedRun[]>>();
  /** A finished run never changes, so these outlive a refresh. */
  private readonly comparisons = new Map<string, Promise<Comparison | undefined>>();
  private readonly watcher = vscode.workspace.createFileSystemWatcher(
    '**/{.assay,.assay/runs,.assay/runs/*}',
  );
  private timer: NodeJS.Timeout | undefined;

  /** By store. The editor's own watcher may not report every change in a folder that was made after it began. */
  private readonly folderWatchers = new Map<string, FSWatcher>();
  private readonly refreshSoon = () => {
    this.timer ??= setTimeout(() => this.refresh(), refreshDelay);
  };

  constructor(private readonly log: vscode.LogOutputChannel) {
    this.watcher.onDidCreate(this.refreshSoon);
    this.watcher.onDidChange(this.refreshSoon);
    this.watcher.onDidDelete(this.refreshSoon);
  }

  /** The newest first. */
  inStore(store: string): Promise<ListedRun[]> {
    if (!this.lists.has(store)) this.lists.set(store, this.list(store));
    return this.lists.get(store)!;
  }

  async ofPrompt(file: string): Promise<ListedRun[]> {
    return (await this.inStore(storeOf(file))).filter(
      ({ header }) => header.prompt.file === file && !header.study,
    );
  }

  /** A finished run against the last before it. Undefined if there is none, it cannot be read, or they share no row. */
  async changeIn({ header, store }: ListedRun): Promise<Comparison | undefined> {
    const last = lastRunIn(store, await this.inStore(store), header);
    if (!last) return undefined;
    const key = [store, last.runId, header.id].join();
    if (!this.comparisons.has(key))
      this.comparisons.set(
        key,
        runDatasetJob('readComparison', [last, { store, runId: header.id }]).catch(() => undefined),
      );
    return this.comparisons.get(key);
  }

  refresh(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.lists.clear();
    this.changed.fire();
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.watcher.dispose();
    for (const watcher of this.folderWatchers.values()) watcher.close();
    this.changed.dispose();
  }

  /** Anew each time, since the folder may have been deleted and made again. */
  private watchRuns(store: string): void {
    const folder = path.join(store, 'runs');
    const warn = (thrown: unknown) => this.log.warn(`${folder} cannot be watched: ${messageOf(thrown)}`);
    this.folderWatchers.get(store)?.close();
    try {
      if (existsSync(folder))
        this.folderWatchers.set(store, watch(folder, this.refreshSoon).on('error', warn));
    } catch (thrown) {
      warn(thrown);
    }
  }

  private async list(store: string): Promise<ListedRun[]> {
    this.watchRuns(store);
    const { runs, problems } = await new RunStore(store).list();
    for (const problem of problems) this.log.warn(formatDiagnostic(problem, (file) => file));
    return runs.map((run) => ({ ...run, store }));
  }
}
