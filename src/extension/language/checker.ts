import * as vscode from 'vscode';
import type { JobName, JobRequest } from '../../api/datasetJobs';
import { DatasetThread } from '../../api/datasetThread';
import type { TokenCounter } from '../../core/authoring/tokens';
import { modelLocations } from '../../node/models/locations';
import { tokenCounter } from '../../node/models/tokenizers';
import { bundleFolder, editorFiles } from '../editor/workspace';
import { newEngine } from '../host/editorHost';

// A larger one would hold a gigabyte for as long as its prompt is open.
const largestDataset = 50e6;
const longestJob = 60_000;
const idleTime = 5 * 60_000;

/** What answers as you type: a thread that keeps the datasets, and a process that keeps a tokenizer. Both end when idle. */
export class Checker implements vscode.Disposable {
  private readonly thread = new DatasetThread(bundleFolder);
  private readonly tokenizer = newEngine();
  private readonly count = tokenCounter(this.tokenizer, modelLocations(process.env));
  private timer: NodeJS.Timeout | undefined;

  /** `isAskedFor` is work that the user wants whatever the dataset's size. */
  ask<Name extends JobName>(name: Name, request: JobRequest<Name>, isAskedFor = false) {
    this.stayAwake();
    const files = { ...editorFiles(), largestDataset: isAskedFor ? undefined : largestDataset };
    return this.thread.run({ name, request, files }, { timeLimit: longestJob });
  }

  /** A checkpoint's chat template is a program of sorts, so it needs trust. */
  readonly countTokens: TokenCounter = (request) => {
    this.stayAwake();
    return vscode.workspace.isTrusted ? this.count(request) : Promise.resolve(undefined);
  };

  dispose(): void {
    clearTimeout(this.timer);
    this.thread.stop();
    this.tokenizer.stop();
  }

  private stayAwake(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.dispose(), idleTime);
  }
}
