import * as vscode from 'vscode';
import type { TokenCounter } from '../../core/authoring/tokens';
import { modelLocations } from '../../node/models/locations';
import { tokenCounter } from '../../node/models/tokenizers';
import { Reader, type JobName, type JobRequest } from '../../node/reader';
import { newEngine } from '../host/warmEngine';
import { editorFiles, readerScript } from '../editor/workspace';

// A larger one would hold a gigabyte for as long as its prompt is open.
const largestDataset = 50e6;
const longestJob = 60_000;
const idleTime = 5 * 60_000;

/** What answers as you type: a thread that keeps the datasets, and a process that keeps a tokenizer. Both end when idle. */
export class Checker implements vscode.Disposable {
  private readonly reader = new Reader(readerScript, longestJob);
  private readonly tokenizer = newEngine();
  private readonly count = tokenCounter(this.tokenizer, modelLocations(process.env));
  private timer: NodeJS.Timeout | undefined;

  /** `isAskedFor` is work that the user wants whatever the dataset's size. */
  ask<Name extends JobName>(job: Name, request: JobRequest<Name>, isAskedFor = false) {
    this.stayAwake();
    const files = { ...editorFiles(), largestDataset: isAskedFor ? undefined : largestDataset };
    return this.reader.do({ job, request, files });
  }

  /** A checkpoint's chat template is a program of sorts, so it needs trust. */
  readonly countTokens: TokenCounter = (request) => {
    this.stayAwake();
    return vscode.workspace.isTrusted ? this.count(request) : Promise.resolve(undefined);
  };

  dispose(): void {
    clearTimeout(this.timer);
    this.reader.stop();
    this.tokenizer.stop();
  }

  private stayAwake(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.dispose(), idleTime);
  }
}
