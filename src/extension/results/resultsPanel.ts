import * as vscode from 'vscode';
import { baseName } from '../../core/format';
import type { Bookmark, FromPage, PageState } from '../../core/results/page';
import { RunStore } from '../../node/store/runStore';
import { diagnosticsOf, notifyOf, reportingErrors } from '../errors';
import { besidePanel, loadPage } from '../page/pageHtml';
import { revealFile, revealPlace, revealRow } from '../page/reveal';
import { diffPrompts } from '../runs/promptVersions';
import { Result } from './result';
import { ShownRun } from './shownRun';

export const resultsViewType = 'assay.results';

const postInterval = 150;

/** The one results panel. It owns what the page shows, and the page only asks for changes. */
export class ResultsPanel implements vscode.WebviewPanelSerializer<Bookmark | undefined>, vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private shown: { result: Result; subscription: vscode.Disposable } | undefined;
  private current: ShownRun | undefined;
  private chosenRun: string | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly extensionUri: vscode.Uri) {}

  isShowing(result: Result): boolean {
    return this.shown?.result === result && this.panel?.visible === true;
  }

  show(result: Result): void {
    if (this.panel) this.panel.reveal(undefined, true);
    else {
      const beside = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
      this.attach(
        vscode.window.createWebviewPanel(resultsViewType, 'Results', beside, { enableFindWidget: true }),
      );
    }
    this.follow(result);
  }

  async showStored(bookmark: Bookmark): Promise<void> {
    this.show(await storedResult(bookmark));
  }

  closeIfShowing(runId: string): void {
    if (this.shown?.result.state.run?.header.id === runId) this.panel?.dispose();
  }

  async deserializeWebviewPanel(panel: vscode.WebviewPanel, bookmark: Bookmark | undefined): Promise<void> {
    const result = bookmark && (await storedResult(bookmark).catch(() => undefined));
    // The run may be gone, or another panel may have opened before this tab was first looked at.
    if (!result || this.panel) return void panel.dispose();
    this.attach(panel);
    this.follow(result);
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.shown?.subscription.dispose();
    [this.timer, this.shown, this.current] = [undefined, undefined, undefined];
  }

  private attach(panel: vscode.WebviewPanel): void {
    this.panel = panel;
    loadPage(panel, this.extensionUri);
    panel.webview.onDidReceiveMessage(reportingErrors((message: FromPage) => this.receive(message)));
    panel.onDidDispose(() => {
      this.panel = undefined;
      this.dispose();
    });
  }

  private follow(result: Result): void {
    this.dispose();
    const subscription = result.onDidChange(() => {
      if (!result.state.activity) {
        this.post();
        return;
      }
      // Summing up takes longer with more rows, and must leave the host time for everything else.
      this.timer ??= setTimeout(
        () => {
          this.post();
        },
        postInterval + (this.current?.run.rows.length ?? 0) / 100,
      );
    });
    this.shown = { result, subscription };
    this.post();
  }

  private post(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (!this.panel || !this.shown) return;
    const { promptFile, store, state, against } = this.shown.result;
    const { runs = [], activity, problems } = state;
    const run = runs.find(({ header }) => header.id === this.chosenRun) ?? state.run;
    if (run !== this.current?.run) this.current = run && new ShownRun(run, store, against?.run);
    this.current?.compare()?.then(
      () => this.post(),
      (thrown: unknown) => notifyOf(diagnosticsOf(thrown)[0]!),
    );
    this.panel.title = `Results: ${baseName(promptFile)}`;
    void this.panel.webview.postMessage({
      page: 'results',
      datasets: runs.map(({ header }) => ({ runId: header.id, file: header.settings.data.file })),
      title: run?.header.prompt.name ?? baseName(promptFile),
      activity,
      problems,
      run: this.current?.view(),
      bookmark: run && { store, runId: run.header.id, against: against?.bookmark },
    } satisfies PageState);
  }

  private async receive(message: FromPage): Promise<unknown> {
    if (!this.shown || !this.panel) return undefined;
    const { promptFile, store, state, against } = this.shown.result;
    const { current } = this;
    const run = current?.run;
    const viewColumn = besidePanel(this.panel);
    switch (message.kind) {
      case 'query':
      case 'ready':
        if (message.kind === 'query' && current) current.query = message.query;
        this.post();
        return undefined;
      case 'evaluate':
        return vscode.commands.executeCommand('assay.evaluate', vscode.Uri.file(promptFile));
      case 'cancel':
        return vscode.commands.executeCommand('assay.cancel', vscode.Uri.file(promptFile));
      case 'showRun':
        this.chosenRun = message.id;
        this.post();
        return undefined;
      case 'openRun':
        return this.showStored(
          against?.bookmark.runId === message.id ? against.bookmark : { store, runId: message.id },
        );
      case 'diffPrompts':
        return current?.against && diffPrompts(current.against.header, current.run.header, viewColumn);
      case 'openData':
        return run && revealFile(run.header.settings.data.file, viewColumn);
      case 'openRow': {
        const row = run?.rows.find(({ id }) => id === message.id);
        return row && revealRow(run!.header.settings.data, row, viewColumn);
      }
      case 'openExample':
        return (
          run?.header.settings.examples && revealRow(run.header.settings.examples.from, message, viewColumn)
        );
      case 'openProblem': {
        const place = state.problems[message.index]?.place;
        return place && revealPlace(place, viewColumn);
      }
    }
  }
}

async function storedResult({ store, runId, against }: Bookmark): Promise<Result> {
  const run = await new RunStore(store).read(runId);
  const other = against && { bookmark: against, run: await new RunStore(against.store).read(against.runId) };
  const reason = run.ending?.reason;
  const problems = reason === undefined ? [] : [{ severity: 'error', message: reason } as const];
  return new Result(run.header.prompt.file, store, { run, problems }, other);
}
