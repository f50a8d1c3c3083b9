import * as vscode from 'vscode';
import { baseName } from '../../core/format';
import { judgeFor, type JudgedRow } from '../../core/results/outcome';
import { firstQuery, viewRun, type Bookmark, type FromPage, type PageState } from '../../core/results/page';
import type { Run } from '../../core/results/run';
import { summarize } from '../../core/results/summary';
import { RunStore } from '../../node/store/runStore';
import { reportingErrors } from '../errors';
import { besidePanel, loadPage } from '../page/pageHtml';
import { revealFile, revealPlace, revealRow } from '../page/reveal';
import { Result } from './result';

export const resultsViewType = 'assay.results';

const postInterval = 150;

/** The one results panel. It owns what the page shows, and the page only asks for changes. */
export class ResultsPanel implements vscode.WebviewPanelSerializer<Bookmark | undefined>, vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private shown: { result: Result; subscription: vscode.Disposable } | undefined;
  private judged: { run?: Run; rows: JudgedRow[] } = { rows: [] };
  private chosenRun: string | undefined;
  private query = firstQuery;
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
    [this.timer, this.shown, this.judged] = [undefined, undefined, { rows: [] }];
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
        postInterval + this.judged.rows.length / 100,
      );
    });
    this.shown = { result, subscription };
    this.post();
  }

  private post(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (!this.panel || !this.shown) return;
    const { promptFile, store, state } = this.shown.result;
    const { runs = [], activity, problems } = state;
    const run = runs.find(({ header }) => header.id === this.chosenRun) ?? state.run;
    const judged = this.judge(run);
    this.panel.title = `Results: ${baseName(promptFile)}`;
    void this.panel.webview.postMessage({
      page: 'results',
      datasets: runs.map(({ header }) => ({ runId: header.id, file: header.settings.data.file })),
      title: run?.header.prompt.name ?? baseName(promptFile),
      activity,
      problems,
      run: run && viewRun(run, summarize(run, judged), this.query),
      bookmark: run && { store, runId: run.header.id },
    } satisfies PageState);
  }

  /** Judges only the rows that are new since the last time. */
  private judge(run: Run | undefined): JudgedRow[] {
    if (run !== this.judged.run) [this.judged, this.query] = [{ run, rows: [] }, firstQuery];
    const { rows } = this.judged;
    if (run) for (const row of run.rows.slice(rows.length).map(judgeFor(run.header))) rows.push(row);
    return rows;
  }

  private async receive(message: FromPage): Promise<unknown> {
    if (!this.shown || !this.panel) return undefined;
    const { promptFile, state } = this.shown.result;
    const { run } = this.judged;
    const viewColumn = besidePanel(this.panel);
    switch (message.kind) {
      case 'query':
      case 'ready':
        if (message.kind === 'query') this.query = message.query;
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

async function storedResult({ store, runId }: Bookmark): Promise<Result> {
  const run = await new RunStore(store).read(runId);
  const reason = run.ending?.reason;
  const problems = reason === undefined ? [] : [{ severity: 'error', message: reason } as const];
  return new Result(run.header.prompt.file, store, { run, problems });
}
