import pLimit from 'p-limit';
import * as vscode from 'vscode';
import { earlyPage } from '../../api/firstView';
import { withThreshold, withUnsure } from '../../core/authoring/decisionEdits';
import { describeLost } from '../../core/correction/locate';
import { inputError } from '../../core/diagnostics';
import { baseName } from '../../core/format';
import { describeDataset } from '../../core/runs/listing';
import type { RunHeader } from '../../core/runs/run';
import type { Bookmark, FromPage, PageState } from '../../core/views/resultsPage';
import { RunStore } from '../../node/store/runStore';
import { rewrite } from '../editor/rewrite';
import { openDocumentOf, runDatasetJob } from '../editor/workspace';
import { Result } from '../page/result';
import { ResultPanel } from '../page/resultPanel';
import { revealFile, revealRow } from '../page/reveal';
import type { PreviewPanel } from '../preview/previewPanel';
import { exportReport } from '../reports/exportReport';
import { diffPrompts } from '../runs/promptVersions';
import { ShownRun, type Surroundings } from './shownRun';

/** The one panel that shows a run. */
export class ResultsPanel extends ResultPanel<Bookmark, FromPage> {
  private current: ShownRun | undefined;
  private chosenRun: string | undefined;
  /** Each correction starts from the file as the one before left it. */
  private readonly inTurn = pLimit(1);

  constructor(
    private readonly surroundings: Surroundings,
    private readonly preview: PreviewPanel,
  ) {
    super('assay.results', surroundings.extensionUri);
  }

  closeIfShowing(runId: string): void {
    if (this.current?.run.header.id === runId) this.panel?.dispose();
  }

  /** Undefined if the panel is not in sight. */
  export(): Promise<void> | undefined {
    const { current, result } = this;
    if (!current || !result || !this.panel?.visible) return undefined;
    const { against, store } = result;
    const other = against && current.other ? [{ store: against.store, header: current.other }] : [];
    const { header } = current.run;
    const { topic, sliceBy } = current.query;
    const column = topic === 'slices' && sliceBy !== 'length' ? header.columns[sliceBy] : undefined;
    const isShared = other.every((run) => run.header.columns.includes(column ?? ''));
    return exportReport(
      [...other, { store, header }],
      current.gold,
      column !== undefined && isShared ? [column] : undefined,
    );
  }

  override dispose(): void {
    super.dispose();
    this.current?.dispose();
    this.current = undefined;
  }

  protected override earlyState(bookmark: Bookmark): Promise<PageState | undefined> {
    return earlyPage(bookmark);
  }

  protected async stored({ store, runId, against }: Bookmark): Promise<Result> {
    const run = await new RunStore(store).read(runId);
    const reason = run.ending?.reason;
    const problems = reason === undefined ? [] : [{ severity: 'error', message: reason } as const];
    return new Result(run.header.study?.file ?? run.header.prompt.file, store, { run, problems }, against);
  }

  protected stateOf({ file, store, state, against }: Result) {
    const { runs = [], activity, problems } = state;
    const run = runs.find(({ header }) => header.id === this.chosenRun) ?? state.run;
    if (run !== this.current?.run) {
      this.current?.dispose();
      this.current = run && new ShownRun(run, store, against, this.surroundings, () => this.post());
    }
    const page: PageState = {
      page: 'results',
      datasets: runs.map(({ header }) => ({ runId: header.id, name: describeDataset(header) })),
      subset: state.subset,
      isTest: state.isTest,
      title: run?.header.prompt.name ?? baseName(file),
      activity,
      problems,
      run: this.current?.view(activity !== undefined),
      stale: this.current?.stale,
      isDataUnsaved: run && openDocumentOf(run.header.settings.data.file)?.isDirty,
      bookmark: run && { store, runId: run.header.id, against },
    };
    return { title: `Results: ${baseName(run?.header.prompt.file ?? file)}`, state: page };
  }

  protected receive(
    message: FromPage,
    { file, store, against }: Result,
    viewColumn: vscode.ViewColumn,
  ): unknown {
    // These need no run, and one that was cancelled early has none.
    if (message.kind === 'evaluateTest')
      return vscode.commands.executeCommand('assay.evaluateOnTest', vscode.Uri.file(file));
    if (message.kind === 'evaluateSubset')
      return vscode.commands.executeCommand(
        message.subset === 'sample' ? 'assay.evaluateSample' : 'assay.evaluateMistakes',
        vscode.Uri.file(file),
      );
    const { current } = this;
    if (!current) return undefined;
    const { header } = current.run;
    switch (message.kind) {
      case 'query':
      case 'showRun':
        if (message.kind === 'query') current.query = message.query;
        else this.chosenRun = message.id;
        this.post();
        return undefined;
      case 'openRun':
        return this.showStored(against?.runId === message.id ? against : { store, runId: message.id });
      case 'freeze':
        return vscode.commands.executeCommand('assay.freeze', vscode.Uri.file(file));
      case 'checkStability':
        return vscode.commands.executeCommand('assay.checkStability', vscode.Uri.file(file), {
          subset: header.subset,
          split: header.triedOnTest && 'test',
        });
      case 'openStudy':
        return vscode.commands.executeCommand('assay.openStudy', { store, studyId: header.study?.id });
      case 'diffPrompts':
        return current.other && diffPrompts(current.other, header, viewColumn);
      case 'setThreshold':
        return editPrompt(header, viewColumn, (text) =>
          withThreshold(header.prompt.file, text, header, message.label, message.threshold),
        );
      case 'setUnsure':
        return editPrompt(header, viewColumn, (text) => withUnsure(header.prompt.file, text, message.below));
      case 'export':
        return this.export();
      case 'openData':
        return revealFile(header.settings.data.file, viewColumn);
      case 'saveData':
        return openDocumentOf(header.settings.data.file)?.save();
      case 'openRow':
        return revealRow(current.linkTo(message.id), viewColumn);
      case 'previewRow':
        return this.previewRow(current, message.id);
      case 'openExample':
        return revealRow(
          { ...message, data: header.settings.examples!.from, columns: header.exampleColumns },
          viewColumn,
        );
      case 'correct': {
        const correct = async () => {
          // The page may have been showing another run, or this may repeat a click that has been carried out.
          if (message.runId !== header.id || current.explorer.row(message.id)?.gold !== message.gold) return;
          const { correctLabel } = await import('./correctLabel');
          await correctLabel({ ...message, run: current.address }, header.settings.data, viewColumn);
          await current.followGold();
        };
        return this.inTurn(correct).finally(() => this.post());
      }
      default:
        return undefined;
    }
  }

  private async previewRow(current: ShownRun, id: string): Promise<void> {
    const { prompt, settings, study, listing } = current.run.header;
    const link = current.linkTo(id);
    const found = await runDatasetJob('locateRow', link);
    if (typeof found === 'string')
      throw inputError(undefined, describeLost(found, link.data.file, link.line));
    const choice = { id: found.id, number: 1, file: settings.data.file, dataset: listing?.index };
    this.preview.show({ file: prompt.file, choice, settings: study?.settings }, this.panel?.viewColumn);
  }
}

/** The edit is shown, and is not saved. */
async function editPrompt(
  { prompt }: RunHeader,
  viewColumn: vscode.ViewColumn,
  edit: (text: string) => string,
): Promise<void> {
  const editor = await vscode.window.showTextDocument(vscode.Uri.file(prompt.file), {
    viewColumn,
    preview: false,
  });
  await rewrite(editor, edit(editor.document.getText()));
}
