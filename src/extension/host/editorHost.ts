import path from 'node:path';
import pLimit from 'p-limit';
import * as vscode from 'vscode';
import type { Consent, Host } from '../../api/host';
import { RunError } from '../../core/diagnostics';
import { bytes } from '../../core/format';
import type { Work } from '../../core/work';
import { EngineProcess } from '../../node/engine/engineProcess';
import type { ServerAccess } from '../../node/servers/access';
import { bundleFolder, runDatasetJob, storeOf } from '../editor/workspace';
import { askingOnce } from './askingOnce';
import type { WhileUnloaded } from '../models/chooseModel';

const setting = () => vscode.workspace.getConfiguration('assay');

export function newEngine(): EngineProcess {
  return new EngineProcess({
    script: path.join(bundleFolder, 'engine.js'),
    nodePath: () => setting().get('nodePath', '').trim() || undefined,
  });
}

async function confirmDownload(id: string, size: number): Promise<void> {
  const detail = 'The model is downloaded from Hugging Face once, and then runs on this machine.';
  if (
    await vscode.window.showInformationMessage(
      `${id} is a download of ${bytes(size)}.`,
      { modal: true, detail },
      'Download',
    )
  )
    return;
  throw new RunError(`${id} was not downloaded. Try again to get it, or choose another model.`);
}

/** A window's host. Its engine does one job at a time, and keeps its model loaded for a while after each. */
export class EditorHost implements Host, vscode.Disposable {
  readonly runDatasetJob = runDatasetJob;
  readonly storeOf = storeOf;
  readonly bundleFolder = bundleFolder;
  readonly engine = newEngine();
  private readonly queue = pLimit(1);
  private jobs = 0;
  private idleTimer: NodeJS.Timeout | undefined;

  constructor(
    readonly hubToken: () => Promise<string | undefined>,
    private readonly servers: ServerAccess,
  ) {}

  consent(): Consent {
    return askingOnce({ servers: this.servers, beforeDownload: confirmDownload });
  }

  inEngineQueue<T>(work: Work, job: () => Promise<T>): Promise<T> {
    work.onActivity({ title: this.jobs > 0 ? 'Waiting for other work on a local model' : 'Starting' });
    this.jobs++;
    return this.inTurn(work.signal, job).finally(() => this.jobs--);
  }

  /** Windows cannot remove the files of a model that is loaded. */
  readonly whileUnloaded: WhileUnloaded = (job) =>
    this.queue(() => {
      this.engine.stop();
      return job();
    });

  /** Runs `job` after those before it. If `signal` aborts first, it rejects at once and `job` never runs. */
  private inTurn<T>(signal: AbortSignal, job: () => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const giveUp = () => reject(signal.reason as Error);
      signal.addEventListener('abort', giveUp);
      this.queue(async () => {
        signal.removeEventListener('abort', giveUp);
        signal.throwIfAborted();
        clearTimeout(this.idleTimer);
        return job().finally(() => {
          const idle = 60_000 * setting().get('keepModelMinutes', 10);
          this.idleTimer = setTimeout(() => this.engine.stop(), idle);
        });
      }).then(resolve, reject);
    });
  }

  dispose(): void {
    clearTimeout(this.idleTimer);
    this.engine.stop();
  }
}
