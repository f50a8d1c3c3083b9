import path from 'node:path';
import * as vscode from 'vscode';
import { EngineProcess } from '../../node/engine/engineProcess';
import { modelLocations } from '../../node/models/locations';
import type { ModelHost } from '../../node/models/checkpoint';

const setting = () => vscode.workspace.getConfiguration('assay');

/** The window's engine. It does one job at a time, and keeps its model loaded for a while after each. */
export class WarmEngine implements vscode.Disposable {
  private readonly engine = new EngineProcess({
    script: path.join(__dirname, 'engine.js'),
    nodePath: () => setting().get('nodePath', '').trim() || undefined,
  });
  private queue: Promise<unknown> = Promise.resolve();
  private idleTimer: NodeJS.Timeout | undefined;

  constructor(private readonly hubToken: () => Promise<string | undefined>) {}

  /** Runs `job` after those before it. If `signal` aborts first, it rejects at once and `job` never runs. */
  use<T>(signal: AbortSignal, job: (host: ModelHost) => Promise<T>): Promise<T> {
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
        return await job({
          engine: this.engine,
          locations: modelLocations(process.env),
          hubToken: await this.hubToken(),
        });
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
