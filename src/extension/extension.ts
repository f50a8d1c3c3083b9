import * as vscode from 'vscode';
import type { StudyBookmark } from '../core/study/page';
import type { PromptArgument } from './choosePrompt';
import { DataPanel } from './data/dataPanel';
import { labelDataset } from './data/labelDataset';
import { reportingErrors } from './errors';
import { evaluatePrompt } from './evaluate/evaluateCommand';
import { Evaluations } from './evaluate/evaluations';
import { WarmEngine } from './evaluate/warmEngine';
import { PromptLenses } from './lens/promptLenses';
import { StudyLenses } from './lens/studyLenses';
import { chooseModel } from './models/chooseModel';
import { hubToken, setHubToken } from './models/hubToken';
import { registerReadOnlyDocuments } from './page/readOnlyDocuments';
import { exportReport } from './reports/exportReport';
import { ResultsPanel } from './results/resultsPanel';
import { chooseRunsToCompare } from './runs/chooseRuns';
import { deleteRuns } from './runs/deleteRuns';
import { restorePrompt } from './runs/promptVersions';
import { RunCatalog, type ListedRun } from './runs/runCatalog';
import { EditorAccess } from './servers/editorAccess';
import { runsIn, type RunItem } from './sidebar/items';
import { openExample } from './sidebar/openExample';
import { PromptTree } from './sidebar/promptTree';
import { checkQuantization } from './study/checkQuantization';
import { StudyPanel } from './study/studyPanel';
import { promptPattern, studyPattern } from './workspace';

export function activate(context: vscode.ExtensionContext): void {
  const { extensionUri, secrets, subscriptions } = context;
  const servers = new EditorAccess(context);
  const log = vscode.window.createOutputChannel('Assay', { log: true });
  const engine = new WarmEngine(() => hubToken(secrets), servers);
  const evaluations = new Evaluations(engine, log);
  const catalog = new RunCatalog(log);
  const panel = new ResultsPanel(extensionUri);
  const panels = { results: panel, study: new StudyPanel(extensionUri, panel) };
  const dataPanel = new DataPanel(extensionUri);
  const tree = new PromptTree(catalog, evaluations);

  const commands: Record<string, (...given: never[]) => unknown> = {
    evaluate: (prompt: PromptArgument) => evaluatePrompt(prompt, { evaluations, panels, useCache: true }),
    evaluateStudy: (study: PromptArgument) => evaluatePrompt(study, { evaluations, panels, useCache: true }),
    evaluateWithoutCache: (prompt: PromptArgument) =>
      evaluatePrompt(prompt, { evaluations, panels, useCache: false }),
    cancel(prompt: unknown) {
      evaluations.cancel(prompt instanceof vscode.Uri ? prompt.fsPath : undefined);
    },
    async openRun({ run }: { run: ListedRun }) {
      const live = evaluations.writing(run.header);
      if (live && !run.header.study) panel.show(live);
      else await panel.showStored({ store: run.store, runId: run.header.id });
    },
    async openStudy(bookmark: StudyBookmark) {
      const live = evaluations.all().find(({ state }) => state.run?.header.study?.id === bookmark.studyId);
      if (live) panels.study.show(live);
      else await panels.study.showStored(bookmark);
    },
    async exportReport(item: unknown, selected: unknown[] | undefined) {
      const runs = runsIn(item, selected);
      const shown = runs.length ? exportReport(runs) : (panel.export() ?? panels.study.export());
      await (shown ??
        exportReport(
          (await tree.contents()).runs.filter(({ ending }) => ending?.status === 'finished').slice(0, 1),
        ));
    },
    checkQuantization,
    async deleteRun(item: RunItem, selected: unknown[] | undefined) {
      for (const { header } of await deleteRuns(runsIn(item, selected)))
        for (const one of Object.values(panels)) one.closeIfShowing(header.id);
      catalog.refresh();
    },
    async compareRuns(item: unknown, selected: unknown[] | undefined) {
      const runs = await chooseRunsToCompare(runsIn(item, selected), (await tree.contents()).runs);
      const [against, shown] = runs?.map(({ store, header }) => ({ store, runId: header.id })) ?? [];
      if (shown) await panel.showStored({ ...shown, against });
    },
    restorePrompt: ({ run }: RunItem) => restorePrompt(run.header),
    refresh() {
      catalog.refresh();
    },
    inspectDataset: (subject: PromptArgument) => dataPanel.inspect(subject),
    labelDataset: (subject: PromptArgument) => labelDataset(subject, engine),
    chooseModel,
    setHubToken: () => setHubToken(secrets),
    setApiKey: () => servers.setKey(),
    forgetServers: () => servers.forgetConsent(),
    openExample: () => openExample(extensionUri),
  };

  subscriptions.push(
    log,
    evaluations,
    engine,
    catalog,
    panel,
    panels.study,
    dataPanel,
    tree,
    registerReadOnlyDocuments(),
    evaluations.onDidChange(() => {
      void vscode.commands.executeCommand('setContext', 'assay.isEvaluating', evaluations.isBusy);
      catalog.refresh();
    }),
    vscode.languages.registerCodeLensProvider(
      { scheme: 'file', pattern: promptPattern },
      new PromptLenses(catalog, evaluations),
    ),
    vscode.window.createTreeView('assay.prompts', { treeDataProvider: tree, canSelectMany: true }),
    vscode.languages.registerCodeLensProvider(
      { scheme: 'file', pattern: studyPattern },
      new StudyLenses(catalog, evaluations),
    ),
    ...Object.values(panels).map((one) => vscode.window.registerWebviewPanelSerializer(one.viewType, one)),
    ...Object.entries(commands).map(([name, act]) =>
      vscode.commands.registerCommand(`assay.${name}`, reportingErrors(act)),
    ),
  );
}
