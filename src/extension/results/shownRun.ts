import { statSync } from 'node:fs';
import * as vscode from 'vscode';
import { otherOpinions } from '../../core/analysis/suspects';
import { historyOf, lastRunBefore } from '../../core/comparison/history';
import { InputError } from '../../core/diagnostics';
import { RunExplorer } from '../../core/results/explorer';
import { firstQuery, type RunView } from '../../core/results/page';
import type { Run, RunHeader } from '../../core/results/run';
import type { RunAddress } from '../../node/runJobs';
import { RunStore } from '../../node/store/runStore';
import { reportingErrors } from '../errors';
import { oneAtATime } from '../oneAtATime';
import { onDidEditFile, openDocumentOf, readDatasets, staleness } from '../workspace';
import { markMistakes } from './datasetMarks';

export interface Surroundings {
  extensionUri: vscode.Uri;
  onDidChangeFiles: vscode.Event<void>;
}

const typingPause = 300;

/** A run in the panel. Once it has ended, it is set beside other runs, and follows its dataset's gold. */
export class ShownRun implements vscode.Disposable {
  query = firstQuery;
  readonly explorer: RunExplorer;
  /** The run that it is compared with. */
  other: RunHeader | undefined;
  gold = new Map<string, string>();
  /** What has changed since the run. */
  stale: string | undefined;
  private watcher: vscode.Disposable | undefined;
  private timer: NodeJS.Timeout | undefined;
  private reading = new AbortController();

  /** It is compared with `chosen`, or else with the last run before it. */
  constructor(
    readonly run: Run,
    private readonly store: string,
    private readonly chosen: RunAddress | undefined,
    private readonly surroundings: Surroundings,
    private readonly onChange: () => void,
  ) {
    this.explorer = new RunExplorer(run, onChange);
  }

  get address(): RunAddress {
    return { store: this.store, runId: this.run.header.id };
  }

  view(isLive: boolean): RunView {
    if (!this.watcher && (this.run.ending || !isLive)) this.settle();
    return this.explorer.view(this.query);
  }

  /** Reads the dataset's gold anew. While the file cannot be read, as in the middle of an edit, the last reading stands. */
  async followGold(): Promise<void> {
    this.stopReading();
    const { signal } = this.reading;
    try {
      this.gold = await readDatasets('gold', this.address, signal);
    } catch (thrown) {
      if (signal.aborted || thrown instanceof InputError) return;
      throw thrown;
    }
    this.explorer.correct(this.gold);
    this.onChange();
  }

  dispose(): void {
    this.stopReading();
    this.watcher?.dispose();
  }

  private stopReading(): void {
    clearTimeout(this.timer);
    this.reading.abort();
    this.reading = new AbortController();
  }

  private settle(): void {
    const { settings, started } = this.run.header;
    const { file } = settings.data;
    const follow = reportingErrors(() => this.followGold());
    const checkStaleness = oneAtATime(async () => {
      const stale = await staleness([this.run]);
      if (stale === this.stale) return;
      this.stale = stale;
      this.onChange();
    });
    this.watcher = vscode.Disposable.from(
      onDidEditFile(file, () => {
        clearTimeout(this.timer);
        this.timer = setTimeout(() => void follow(), typingPause);
      }),
      this.surroundings.onDidChangeFiles(checkStaleness),
      markMistakes(this.address, this.run.header, this.surroundings.extensionUri),
    );
    checkStaleness();
    const changed = statSync(file, { throwIfNoEntry: false })?.ctimeMs ?? 0;
    if (openDocumentOf(file)?.isDirty || changed >= Date.parse(started)) void follow();
    void reportingErrors(() => this.setBesideOthers())();
  }

  private async setBesideOthers(): Promise<void> {
    const { run, store, explorer } = this;
    const { runs } = await new RunStore(store).list();
    const isFinished = run.ending?.status === 'finished';
    const last = isFinished ? lastRunBefore(run.header, runs)?.header.id : undefined;
    const against = this.chosen ?? (last === undefined ? undefined : { store, runId: last });
    const [other] = against ? await readDatasets('verdicts', [against]) : [];
    this.other = other?.header;
    explorer.compareWith(other, against?.runId === last, isFinished ? historyOf(run.header, runs) : []);
    this.onChange();

    const opinions = otherOpinions(run.header, runs).map(({ header }) => ({ store, runId: header.id }));
    if (opinions.length < 2) return;
    explorer.consult((await readDatasets('verdicts', opinions)).filter((one) => one !== undefined));
    this.onChange();
  }
}
