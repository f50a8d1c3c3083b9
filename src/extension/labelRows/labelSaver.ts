import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import type { JobName, JobRequest, JobResult } from '../../api/datasetJobs';
import { DatasetThread } from '../../api/datasetThread';
import type { Diagnostic } from '../../core/diagnostics';
import { baseName, count } from '../../core/format';
import type { LabelJournal } from '../../node/datasets/labelJournal';
import { diagnosticsOf, plainText, reportingErrors } from '../editor/errors';
import { bundleFolder, editorFiles, openDocumentOf } from '../editor/workspace';

const idleTime = 60_000;

/** Gets labels into their datasets. It outlives the page, and takes up what a killed window has left. */
export class LabelSaver implements vscode.Disposable {
  private readonly thread = new DatasetThread(bundleFolder);
  private readonly subscription: vscode.Disposable;
  /** Datasets that could not take their labels, and have no page to try again. */
  private readonly held = new Set<string>();
  private opening: Promise<LabelJournal> | undefined;
  private jobs = 0;
  private timer: NodeJS.Timeout | undefined;

  /** `folder` is the extension's own, so that no workspace can bring labels that edit a file. */
  constructor(
    private readonly folder: string,
    onDidChangeFiles: vscode.Event<void>,
  ) {
    this.subscription = onDidChangeFiles(() => {
      for (const file of [...this.held]) {
        this.held.delete(file);
        void this.save(file, notifyOfRefusal).then((problem) => problem && this.held.add(file));
      }
    });
  }

  journal(): Promise<LabelJournal> {
    return (this.opening ??= import('../../node/datasets/labelJournal').then(
      ({ LabelJournal }) => new LabelJournal(this.folder),
    ));
  }

  /** On the datasets as they are on disk, which is where labels go. */
  async run<Name extends JobName>(name: Name, request: JobRequest<Name>): Promise<JobResult<Name>> {
    clearTimeout(this.timer);
    this.jobs++;
    try {
      return await this.thread.run({ name, request, files: { workspaces: editorFiles()?.workspaces } });
    } finally {
      if (--this.jobs === 0) this.timer = setTimeout(() => this.thread.stop(), idleTime);
    }
  }

  /** Gives what keeps labels waiting, if anything does. */
  async save(file: string, onRefusal: (message: string) => void): Promise<Diagnostic | undefined> {
    try {
      const { saveLabels } = await import('../../api/saveLabels');
      await saveLabels(file, {
        journal: await this.journal(),
        plan: (labels) => this.run('planLabels', labels),
        hasUnsavedEdits: () => openDocumentOf(file)?.isDirty === true,
        onRefusal,
      });
      return undefined;
    } catch (thrown) {
      return diagnosticsOf(thrown)[0];
    }
  }

  /** For a dataset whose page has gone. It says so if labels have to wait, and saves them once it can. */
  readonly finish = reportingErrors(async (file: string) => {
    const problem = await this.save(file, notifyOfRefusal);
    if (!problem) return;
    this.held.add(file);
    const journal = await this.journal();
    const waiting = journal.waiting(file);
    const amount = count(new Set(waiting.map(({ row }) => row.key)).size, 'label');
    const message = `Assay is keeping ${amount} until ${baseName(file)} can be saved. ${problem.message}`;
    const discard = 'Discard Labels';
    if ((await vscode.window.showWarningMessage(plainText(message), discard)) === discard)
      journal.remove(waiting);
  });

  /** Saves the labels that an earlier window left for this workspace's files. */
  readonly recover = reportingErrors(async () => {
    if (!existsSync(this.folder)) return;
    const files = new Set((await this.journal()).waiting().map(({ destination }) => destination.data.file));
    for (const file of files)
      if (vscode.workspace.getWorkspaceFolder(vscode.Uri.file(file))) void this.finish(file);
  });

  dispose(): void {
    clearTimeout(this.timer);
    this.subscription.dispose();
    this.thread.stop();
  }
}

export function notifyOfRefusal(message: string): void {
  void vscode.window.showWarningMessage(plainText(message));
}
