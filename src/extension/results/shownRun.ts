import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { neighboursOf } from '../../api/compare';
import type { RunAddress } from '../../api/storedRuns';
import type { GoldNow } from '../../core/correction/rowsNow';
import { InputError } from '../../core/diagnostics';
import type { Run, RunHeader } from '../../core/runs/run';
import type { Staleness } from '../../core/runs/staleness';
import { RunExplorer } from '../../core/views/explorer';
import { firstQuery, type RunView } from '../../core/views/resultsPage';
import { reportingErrors } from '../editor/errors';
import { oneAtATime } from '../editor/oneAtATime';
import { onDidEditFile, runDatasetJob, staleness } from '../editor/workspace';
import { markMistakes } from './datasetMarks';

export interface Surroundings {
  extensionUri: vscode.Uri;
  onDidChangeFiles: vscode.Event<void>;
  onDidChangeRuns: vscode.Event<void>;
}

const typingPause = 300;

/** A run in the panel. Once it has ended, it is set beside other runs, and follows its dataset's gold. */
export class ShownRun implements vscode.Disposable {
  query = firstQuery;
  readonly explorer: RunExplorer;
  /** The run that it is compared with. */
  other: RunHeader | undefined;
  gold: GoldNow['changed'] = new Map();
  /** What has changed since the run. */
  stale: Staleness | undefined;
  /** The dataset differs from the run's only in gold labels that the figures follow. */
  private isFollowed = false;
  /** The ids of the runs that it was last set beside. */
  private neighbours: string | undefined;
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

  linkTo(id: string) {
    const { line } = this.run.rows.find((row) => row.id === id)!;
    return { run: this.address, data: this.run.header.settings.data, id, line };
  }

  view(isLive: boolean): RunView {
    if (!this.watcher && (this.run.ending || !isLive)) this.settle();
    return this.explorer.view(this.query);
  }

  /** Reads the dataset's gold anew. While the file cannot be read, as in the middle of an edit, the last reading stands. */
  async followGold(): Promise<void> {
    this.stopReading();
    const { signal } = this.reading;
    const now = await runDatasetJob('readCurrentGold', this.address, signal).catch((thrown: unknown) => {
      if (!signal.aborted && !(thrown instanceof InputError)) throw thrown;
    });
    if (signal.aborted) return;
    this.timer = undefined;
    const { data, examples, learn } = this.run.header.settings;
    this.gold = now?.changed ?? this.gold;
    // Other gold in a file that examples come from gives other examples.
    this.isFollowed =
      !!now &&
      this.gold.size > 0 &&
      !now.hasOtherChanges &&
      ![examples, learn].some((source) => source?.from.file === data.file);
    this.explorer.correct(this.gold);
    this.stale = await this.staleness();
    this.onChange();
  }

  dispose(): void {
    this.stopReading();
    this.watcher?.dispose();
  }

  private staleness(): Promise<Staleness | undefined> {
    return staleness([this.run], this.isFollowed ? this.run.header.settings.data.file : undefined);
  }

  private stopReading(): void {
    clearTimeout(this.timer);
    this.reading.abort();
    this.reading = new AbortController();
  }

  private settle(): void {
    const { file } = this.run.header.settings.data;
    const follow = reportingErrors(() => this.followGold());
    const checkStaleness = oneAtATime(async () => {
      // An edit of the dataset is judged once its gold has been read.
      if (this.timer) return;
      const stale = await this.staleness();
      if (isDeepStrictEqual(stale, this.stale)) return;
      this.stale = stale;
      this.onChange();
    });
    const setBesideOthers = oneAtATime(reportingErrors(() => this.setBesideOthers()));
    this.watcher = vscode.Disposable.from(
      onDidEditFile(file, () => {
        clearTimeout(this.timer);
        this.timer = setTimeout(() => void follow(), typingPause);
      }),
      this.surroundings.onDidChangeFiles(checkStaleness),
      this.surroundings.onDidChangeRuns(setBesideOthers),
      markMistakes(this.address, this.run.header, this.surroundings.extensionUri),
    );
    void this.staleness().then((stale) => stale && follow());
    setBesideOthers();
  }

  private async setBesideOthers(): Promise<void> {
    const { run, store, explorer } = this;
    const { against, isAgainstLast, history, opinions } = await neighboursOf(run, store, this.chosen);
    const neighbours = JSON.stringify([against, history.map(({ header }) => header.id), opinions]);
    if (neighbours === this.neighbours) return;
    this.neighbours = neighbours;

    const [other] = against ? await runDatasetJob('readOutcomes', [against]) : [];
    this.other = other?.header;
    explorer.compareWith(other, isAgainstLast, history);
    this.onChange();

    const others = opinions.length < 2 ? [] : await runDatasetJob('readOutcomes', opinions);
    explorer.consult(others.filter((one) => one !== undefined));
    this.onChange();
  }
}
