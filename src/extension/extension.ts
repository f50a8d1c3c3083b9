import * as vscode from 'vscode';
import { DataPanel } from './data/dataPanel';
import { choosePrompt, type PromptArgument } from './editor/choosePrompt';
import { reportingErrors } from './editor/errors';
import { FileChanges } from './editor/fileChanges';
import { evaluateCommand } from './evaluate/evaluateCommand';
import { evaluateOnSave } from './evaluate/evaluateOnSave';
import { Evaluations, type EvaluationChoices } from './evaluate/evaluations';
import { showStatus } from './evaluate/statusItem';
import { EditorHost } from './host/editorHost';
import { ImprovePanels } from './improve/improvePanel';
import { LabelRowsPanel } from './labelRows/labelRowsPanel';
import { LabelSaver } from './labelRows/labelSaver';
import { Checker } from './language/checker';
import { FileDiagnostics } from './language/fileDiagnostics';
import { registerLanguage } from './language/register';
import { registerLenses } from './lens/register';
import { hubToken, setHubToken } from './models/hubToken';
import { registerReadOnlyDocuments } from './page/readOnlyDocuments';
import { Previewer } from './preview/previewer';
import { PreviewPanel } from './preview/previewPanel';
import { exportPrompt } from './reports/exportPrompt';
import { ResultsPanel } from './results/resultsPanel';
import { followMoves } from './runs/followMoves';
import { RunCatalog } from './runs/runCatalog';
import { EditorAccess } from './servers/editorAccess';
import { PromptTree } from './sidebar/promptTree';
import { runCommands } from './sidebar/runCommands';
import { newPrompt } from './start/newPrompt';
import { openExample } from './start/openExample';
import { setUp } from './start/setUp';
import { checkQuantization } from './study/checkQuantization';
import { StudyPanel } from './study/studyPanel';

export function activate(context: vscode.ExtensionContext): void {
  const { extensionUri, secrets, subscriptions } = context;
  const own = <T extends vscode.Disposable>(part: T) => (subscriptions.push(part), part);
  const servers = new EditorAccess(context);
  const log = own(vscode.window.createOutputChannel('Assay', { log: true }));
  const { onDidChange: onDidChangeFiles } = own(new FileChanges());
  const checker = own(new Checker());
  const diagnostics = own(new FileDiagnostics(checker, onDidChangeFiles));
  const host = own(new EditorHost(() => hubToken(secrets), servers));
  const evaluations = own(new Evaluations(host, diagnostics, log));
  const catalog = own(new RunCatalog(log));
  const preview = own(new PreviewPanel(extensionUri, new Previewer(checker, host), onDidChangeFiles));
  const results = own(
    new ResultsPanel({ extensionUri, onDidChangeFiles, onDidChangeRuns: catalog.onDidChange }, preview),
  );
  const study = own(new StudyPanel(extensionUri, results));
  own(onDidChangeFiles(study.checkStaleness));
  const dataPanel = own(new DataPanel(extensionUri, onDidChangeFiles));
  const saver = own(
    new LabelSaver(vscode.Uri.joinPath(context.globalStorageUri, 'labels').fsPath, onDidChangeFiles),
  );
  const labelRows = own(
    new LabelRowsPanel({
      extensionUri,
      saver,
      runsOf: (prompt) => catalog.ofPrompt(prompt),
      changes: [onDidChangeFiles, catalog.onDidChange],
    }),
  );
  void saver.recover();
  const improvements = own(new ImprovePanels(extensionUri, host));
  const tree = own(new PromptTree(catalog, evaluations, onDidChangeFiles));
  const evaluating = { evaluations, panels: { results, study } };
  const evaluate = (choices: EvaluationChoices) => (file: PromptArgument) =>
    evaluateCommand(file, choices, evaluating);

  const commands: Record<string, (...given: never[]) => unknown> = {
    evaluate: evaluate({}),
    evaluateStudy: evaluate({}),
    evaluateSample: evaluate({ subset: 'sample' }),
    evaluateMistakes: evaluate({ subset: 'mistakes' }),
    evaluateOnTest: evaluate({ split: 'test' }),
    checkStability: (file: PromptArgument, rows?: Pick<EvaluationChoices, 'subset' | 'split'>) =>
      evaluate({ subset: rows?.subset, split: rows?.split, stability: true })(file),
    evaluateWithoutCache: evaluate({ useCache: false }),
    cancel: (file: unknown) => evaluations.cancel(file instanceof vscode.Uri ? file.fsPath : undefined),
    async preview(given: PromptArgument) {
      const uri = await choosePrompt(given, 'Preview');
      if (uri) preview.showPrompt(uri.fsPath);
    },
    improve: (prompt: PromptArgument) => improvements.improve(prompt),
    ...runCommands(evaluating, catalog, tree),
    newPrompt,
    setUp,
    exportPrompt,
    checkQuantization,
    inspectDataset: (subject: PromptArgument) => dataPanel.inspect(subject),
    labelRows: (subject: PromptArgument) => labelRows.label(subject),
    // These bring libraries that activation should not wait for.
    labelDataset: async (subject: PromptArgument) =>
      (await import('./data/labelDataset')).labelDataset(subject, host),
    freeze: async (prompt: PromptArgument) =>
      (await import('./data/freezeClassifier')).freezeClassifier(prompt, host),
    chooseModel: async (prompt: PromptArgument) =>
      (await import('./models/chooseModel')).chooseModel(prompt, host.whileUnloaded),
    setHubToken: () => setHubToken(secrets),
    setApiKey: () => servers.setKey(),
    forgetServers: () => servers.forgetConsent(),
    openExample: () => openExample(extensionUri),
  };

  subscriptions.push(
    registerReadOnlyDocuments(),
    registerLanguage(checker, diagnostics),
    registerLenses(catalog, evaluations, diagnostics, onDidChangeFiles),
    evaluateOnSave(evaluating),
    showStatus(evaluations),
    followMoves(() => {
      catalog.refresh();
      for (const panel of [results, study]) void panel.reload();
    }),
    evaluations.onDidChange(() => {
      void vscode.commands.executeCommand('setContext', 'assay.isEvaluating', evaluations.isBusy);
      catalog.refresh();
    }),
    vscode.window.createTreeView('assay.prompts', { treeDataProvider: tree, canSelectMany: true }),
    ...[results, study, preview, labelRows].map((one) =>
      vscode.window.registerWebviewPanelSerializer(one.viewType, one),
    ),
    ...Object.entries(commands).map(([name, act]) =>
      vscode.commands.registerCommand(`assay.${name}`, reportingErrors(act)),
    ),
  );
}
