import path from 'node:path';
import * as vscode from 'vscode';
import type { Services, Work } from '../../core/evaluation/ports';
import { EngineProcess } from '../../node/engine/engineProcess';
import { modelLocations } from '../../node/models/locations';
import type { ServerAccess } from '../../node/servers/access';
import { createServices } from '../../node/services';
import { RunStore } from '../../node/store/runStore';
import { readerScript } from '../workspace';

const setting = () => vscode.workspace.getConfiguration('assay');

/** The window's engine. It does one job at a time, and keeps its model loaded for a while after each. */
export class WarmEngine implements vscode.Disposable {
  private readonly engine = new EngineProcess({
    script: path.join(__dirname, 'engine.js'),
    nodePath: () => setting().get('nodePath', '').trim() || undefined,
  });
  private queue: Promise<unknown> = Promise.resolve();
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
        createServices(new RunStore(store), {
          engine: this.engine,
          locations: modelLocations(process.env),
          hubToken: await this.hubToken(),
          servers: this.servers,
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
    const earlier = this.queue;
    const turn = new Promise<void>((resolve) => {
      void earlier.then(() => {
        resolve();
      });
      signal.addEventListener('abort', () => {
        resolve();
      });
    });
    const result = turn.then(async () => {
      signal.throwIfAborted();
      clearTimeout(this.idleTimer);
      try {
        return await job();
      } finally {
        this.idleTimer = setTimeout(
          () => {
            this.engine.stop();
          },
          60_000 * setting().get('keepModelMinutes', 10),
        );
      }
    });
    this.queue = Promise.allSettled([earlier, result]);
    return result;
  }

  dispose(): void {
    clearTimeout(this.idleTimer);
    this.engine.stop();
  }
}
