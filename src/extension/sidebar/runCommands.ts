import type { RunSummary } from '../../core/runs/run';
import type { StudyBookmark } from '../../core/studies/page';
import type { Evaluating } from '../evaluate/evaluateCommand';
import { exportReport } from '../reports/exportReport';
import { runsIn, type RunItem } from './items';
import type { PromptTree } from './promptTree';
import { chooseRunsToCompare } from '../runs/chooseRuns';
import { deleteRuns } from '../runs/deleteRuns';
import { manageStorage } from '../runs/manageStorage';
import { restorePrompt } from '../runs/promptVersions';
import type { ListedRun, RunCatalog } from '../runs/runCatalog';

/** The commands about stored runs. From the side bar, they get the clicked item and the selected ones. */
export function runCommands({ evaluations, panels }: Evaluating, catalog: RunCatalog, tree: PromptTree) {
  const { results, study } = panels;
  const forget = (deleted: RunSummary[]) => {
    for (const { header } of deleted) for (const panel of [results, study]) panel.closeIfShowing(header.id);
    catalog.refresh();
  };
  return {
    async openRun({ run }: { run: ListedRun }) {
      const live = evaluations.writing(run.header);
      if (live && !run.header.study) results.show(live);
      else await results.showStored({ store: run.store, runId: run.header.id });
    },
    async openStudy(bookmark: StudyBookmark) {
      const live = evaluations.all().find(({ state }) => state.run?.header.study?.id === bookmark.studyId);
      if (live) study.show(live);
      else await study.showStored(bookmark);
    },
    showEvaluation() {
      const live = evaluations.all().at(-1);
      if (live) (live.state.study ? study : results).show(live);
    },
    async exportReport(item: unknown, selected: unknown[] | undefined) {
      const runs = runsIn(item, selected);
      const shown = runs.length ? exportReport(runs) : (results.export() ?? study.export());
      await (shown ??
        exportReport(
          (await tree.contents()).runs.filter(({ ending }) => ending?.status === 'finished').slice(0, 1),
        ));
    },
    deleteRun: async (item: RunItem, selected: unknown[] | undefined) =>
      forget(await deleteRuns(runsIn(item, selected))),
    manageStorage: async () => forget(await manageStorage((await tree.contents()).stores)),
    async compareRuns(item: unknown, selected: unknown[] | undefined) {
      const runs = await chooseRunsToCompare(runsIn(item, selected), (await tree.contents()).runs);
      const [against, shown] = runs?.map(({ store, header }) => ({ store, runId: header.id })) ?? [];
      if (shown) await results.showStored({ ...shown, against });
    },
    restorePrompt: ({ run }: RunItem) => restorePrompt(run.header),
    refresh: () => catalog.refresh(),
  };
}
