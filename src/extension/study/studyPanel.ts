import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { inputError, warning } from '../../core/diagnostics';
import { baseName, count, dateAndTime } from '../../core/format';
import type { RunOutcomes } from '../../core/runs/outcome';
import { warningsOf } from '../../core/runs/run';
import type { Staleness } from '../../core/runs/staleness';
import { failuresAmong } from '../../core/studies/failures';
import type { FromStudyPage, StudyBookmark, StudyPageState } from '../../core/studies/page';
import { rank } from '../../core/studies/ranking';
import { viewRanking } from '../../core/studies/view';
import { RunStore } from '../../node/store/runStore';
import { oneAtATime } from '../editor/oneAtATime';
import { runDatasetJob, staleness } from '../editor/workspace';
import { Result } from '../page/result';
import { ResultPanel } from '../page/resultPanel';
import { exportReport } from '../reports/exportReport';
import type { ResultsPanel } from '../results/resultsPanel';
import { useSettings } from './useSettings';

/** The one panel that shows a study. Its runs open in the results panel, in a tab beside it. */
export class StudyPanel extends ResultPanel<StudyBookmark, FromStudyPage> {
  private readonly views = new WeakMap<RunOutcomes[], Pick<StudyPageState, 'failures' | 'rankings'>>();
  private readonly changes = new WeakMap<RunOutcomes[], Staleness | undefined>();

  readonly checkStaleness = oneAtATime(async () => {
    const runs = this.result?.state.study?.runs;
    if (!runs) return;
    const change = await staleness(runs);
    if (isDeepStrictEqual(change, this.changes.get(runs))) return;
    this.changes.set(runs, change);
    this.post();
  });

  constructor(
    extensionUri: vscode.Uri,
    private readonly results: ResultsPanel,
  ) {
    super('assay.study', extensionUri);
  }

  closeIfShowing(runId: string): void {
    if (this.result?.state.study?.runs.some(({ header }) => header.id === runId)) this.panel?.dispose();
  }

  /** Undefined if the panel is not in sight. */
  export(): Promise<void> | undefined {
    const { result } = this;
    if (!result?.state.study || !this.panel?.visible) return undefined;
    return exportReport(result.state.study.runs.map(({ header }) => ({ store: result.store, header })));
  }

  protected async stored({ store, studyId }: StudyBookmark): Promise<Result> {
    const ids = await new RunStore(store).runsNamed(studyId);
    const all = await runDatasetJob(
      'readOutcomes',
      ids.map((runId) => ({ store, runId })),
    );
    const runs = all.filter(
      (run): run is RunOutcomes => run?.ending !== undefined && run.ending.status !== 'cancelled',
    );
    const header = all.find(Boolean)?.header;
    if (!header?.study) throw inputError(undefined, "This study's runs are damaged. Evaluate it again.");
    const size = `${count(runs.length, 'run')}, ${dateAndTime(header.started)}`;
    return new Result(header.study.file, store, {
      study: { name: header.study.name, size, runs },
      problems: warningsOf(runs).map((message) => warning(undefined, message)),
    });
  }

  protected stateOf({ file, store, state: { study, activity, problems } }: Result) {
    const runs = study?.runs ?? [];
    if (runs.length && !this.views.has(runs)) {
      this.views.set(runs, { failures: failuresAmong(runs), rankings: rank(runs).map(viewRanking) });
      this.checkStaleness();
    }
    const studyId = runs[0]?.header.study?.id;
    const state: StudyPageState = {
      page: 'study',
      title: study?.name ?? baseName(file),
      size: study?.size,
      activity,
      problems,
      stale: this.changes.get(runs),
      ...(this.views.get(runs) ?? { failures: [], rankings: [] }),
      bookmark: studyId === undefined ? undefined : { store, studyId },
    };
    return { title: `Study: ${baseName(file)}`, state };
  }

  protected receive(
    message: FromStudyPage,
    { store, state }: Result,
    viewColumn: vscode.ViewColumn,
  ): unknown {
    const own = this.panel?.viewColumn;
    switch (message.kind) {
      case 'export':
        return this.export();
      case 'openRun':
        return this.results.showStored({ store, runId: message.id }, own);
      case 'compare':
        return this.results.showStored(
          { store, runId: message.second, against: { store, runId: message.first } },
          own,
        );
      case 'useSettings': {
        const run = state.study?.runs.find(({ header }) => header.id === message.id);
        return run && useSettings(run.header, viewColumn);
      }
      default:
        return undefined;
    }
  }
}
