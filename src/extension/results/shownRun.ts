import { compareRuns, historyOf, lastRunBefore } from '../../core/comparison/compare';
import type { Against } from '../../core/comparison/page';
import { judgeFor, type JudgedRow } from '../../core/results/outcome';
import { firstQuery, type RunView } from '../../core/results/page';
import type { Run, RunSummary } from '../../core/results/run';
import { summarize, type Summary } from '../../core/results/summary';
import { viewRun } from '../../core/results/view';
import { RunStore } from '../../node/store/runStore';

/** A run in the panel, with what has been worked out about it so far. */
export class ShownRun {
  query = firstQuery;
  against: Against | undefined;
  private history: RunSummary[] = [];
  private readonly alone: JudgedRow[] = [];
  private summary: Summary | undefined;
  private comparing: Promise<void> | undefined;

  /** It is compared with `chosen`, or else with the last run before it. */
  constructor(
    readonly run: Run,
    private readonly store: string,
    private readonly chosen?: Run,
  ) {}

  /** Judges only the rows that are new since the last time. */
  view(): RunView {
    const { run, alone } = this;
    const added = run.rows.slice(alone.length);
    for (const row of added.map(judgeFor(run.header))) alone.push(row);
    if (added.length || !this.summary) this.summary = summarize(run, alone);
    return viewRun(run, this.summary, this.query, { against: this.against, history: this.history });
  }

  /** Once the run has ended, and only the first time. */
  compare(): Promise<void> | undefined {
    if (this.comparing || !(this.chosen ?? this.run.ending?.status === 'finished')) return undefined;
    return (this.comparing = this.load());
  }

  private async load(): Promise<void> {
    const store = new RunStore(this.store);
    const { runs } = await store.list();
    this.history = historyOf(this.run.header, runs);
    const last = lastRunBefore(this.run.header, runs);
    const other = this.chosen ?? (last && (await store.read(last.header.id)));
    if (other)
      this.against = {
        header: other.header,
        isLast: other.header.id === last?.header.id,
        ...compareRuns(other, this.run),
      };
  }
}
