import path from 'node:path';
import pLimit from 'p-limit';
import * as vscode from 'vscode';
import { RunError } from '../../core/diagnostics';
import { bytes } from '../../core/format';
import type { Services } from '../../core/runner/services';
import type { Work } from '../../core/work';
import { EngineProcess } from '../../node/engine/engineProcess';
import { modelLocations } from '../../node/models/locations';
import type { ServerAccess } from '../../node/servers/access';
import { RunStore } from '../../node/store/runStore';
import { readerScript } from '../editor/workspace';
import { askingOnce } from './askingOnce';

const setting = () => vscode.workspace.getConfiguration('assay');

export function newEngine(): EngineProcess {
  return new EngineProcess({
    script: path.join(__dirname, 'engine.js'),
    nodePath: () => setting().get('nodePath', '').trim() || undefined,
  });
}

async function confirmDownload(id: string, size: number): Promise<void> {
  const detail = 'It comes from Hugging Face this once, and then runs on this machine.';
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

/** The window's engine. It does one job at a time, and keeps its model loaded for a while after each. */
export class WarmEngine implements vscode.Disposable {
  private readonly engine = newEngine();
  private readonly queue = pLimit(1);
  private jobs = 0;
  private idleTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly hubToken: () => Promise<string | undefined>,
    private readonly servers: ServerAccess,
  ) {}

  /** Runs `job` with the services of a store. One that needs a local model waits its turn for the engine. */
  withServices<T>(
    store: string,
    isLocal: boolean,
    work: Work,
    job: (services: Services) => Promise<T>,
  ): Promise<T> {
    const start = async () =>
      job(
        (await import('../../node/services')).createServices(new RunStore(store), {
          engine: this.engine,
          locations: modelLocations(process.env),
          hubToken: await this.hubToken(),
          ...askingOnce({ servers: this.servers, beforeDownload: confirmDownload }),
          readerScript,
        }),
      );
    if (!isLocal) return start();
    work.onActivity({ title: this.jobs > 0 ? 'Waiting for other work on a local model' : 'Starting' });
    this.jobs++;
    return this.inTurn(work.signal, start).finally(() => this.jobs--);
  }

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
