import * as vscode from 'vscode';
import { reportingErrors } from '../editor/errors';
import type { Result } from './result';
import { besidePanel, loadPage } from './pageHtml';
import { revealPlace } from './reveal';

type CommonMessage = { kind: 'ready' | 'evaluate' | 'cancel' } | { kind: 'openProblem'; index: number };

const postInterval = 150;

/** A panel that follows one result at a time. It owns what the page shows, and the page only asks for changes. */
export abstract class ResultPanel<Bookmark, Message extends { kind: string }>
  implements vscode.WebviewPanelSerializer<Bookmark | undefined>, vscode.Disposable
{
  protected panel: vscode.WebviewPanel | undefined;
  protected result: Result | undefined;
  private bookmark: Bookmark | undefined;
  private subscription: vscode.Disposable | undefined;
  /** Shown until there is a result. */
  private early: object | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    readonly viewType: string,
    private readonly extensionUri: vscode.Uri,
  ) {}

  protected abstract stored(bookmark: Bookmark): Promise<Result>;
  protected earlyState?(bookmark: Bookmark): Promise<object | undefined>;
  protected abstract stateOf(result: Result): { title: string; state: { bookmark?: Bookmark } };
  protected abstract receive(
    message: Exclude<Message, CommonMessage>,
    result: Result,
    viewColumn: vscode.ViewColumn,
  ): unknown;

  isShowing(result: Result): boolean {
    return this.result === result && this.panel?.visible === true;
  }

  show(result: Result, viewColumn?: vscode.ViewColumn): void {
    this.reveal(viewColumn);
    this.follow(result);
  }

  private reveal(viewColumn?: vscode.ViewColumn): void {
    if (this.panel) this.panel.reveal(viewColumn, true);
    else {
      const place = { viewColumn: viewColumn ?? vscode.ViewColumn.Beside, preserveFocus: true };
      this.attach(
        vscode.window.createWebviewPanel(this.viewType, 'Results', place, { enableFindWidget: true }),
      );
    }
  }

  async showStored(bookmark: Bookmark, viewColumn?: vscode.ViewColumn): Promise<void> {
    // The page loads while the run is read.
    this.reveal(viewColumn);
    const early = await this.earlyState?.(bookmark);
    if (early) {
      this.dispose();
      this.early = early;
      this.post();
    }
    const result = await this.stored(bookmark).catch((thrown: unknown) => {
      if (!this.result) this.panel?.dispose();
      throw thrown;
    });
    if (this.panel) this.follow(result);
  }

  /** Reads a result that has ended from the store again, as after its files were moved. */
  async reload(): Promise<void> {
    const { result, bookmark } = this;
    if (!result || !bookmark || result.state.activity) return;
    const again = await this.stored(bookmark).catch(() => undefined);
    if (this.result !== result) return;
    if (again) this.follow(again);
    else this.panel?.dispose();
  }

  async deserializeWebviewPanel(panel: vscode.WebviewPanel, bookmark: Bookmark | undefined): Promise<void> {
    const result = bookmark && (await this.stored(bookmark).catch(() => undefined));
    // The run may be gone, or another panel may have opened before this tab was first looked at.
    if (!result || this.panel) return void panel.dispose();
    this.attach(panel);
    this.follow(result);
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.subscription?.dispose();
    [this.timer, this.subscription, this.result] = [undefined, undefined, undefined];
    this.early = undefined;
  }

  protected post(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.early) void this.panel?.webview.postMessage(this.early);
    if (!this.panel || !this.result) return;
    const { title, state } = this.stateOf(this.result);
    this.bookmark = state.bookmark;
    this.panel.title = title;
    void this.panel.webview.postMessage(state);
  }

  private attach(panel: vscode.WebviewPanel): void {
    this.panel = panel;
    loadPage(panel, this.extensionUri);
    panel.webview.onDidReceiveMessage(reportingErrors((message: Message) => this.dispatch(message)));
    panel.onDidDispose(() => {
      this.panel = undefined;
      this.dispose();
    });
  }

  private follow(result: Result): void {
    this.dispose();
    this.result = result;
    this.subscription = result.onDidChange(() => {
      // Summing up takes longer with more rows, and must leave the host time for everything else.
      const pause = postInterval + (result.state.run?.rows.length ?? 0) / 50;
      if (result.state.activity) this.timer ??= setTimeout(() => this.post(), pause);
      else this.post();
    });
    this.post();
  }

  private dispatch(given: Message): unknown {
    const { result, panel } = this;
    if (given.kind === 'ready') this.post();
    if (!result || !panel) return undefined;
    const message = given as CommonMessage | { kind: 'other' };
    switch (message.kind) {
      case 'ready':
        return undefined;
      case 'evaluate':
      case 'cancel':
        return vscode.commands.executeCommand(`assay.${message.kind}`, vscode.Uri.file(result.file));
      case 'openProblem': {
        const place = result.state.problems[message.index]?.place;
        return place && revealPlace(place, besidePanel(panel));
      }
      default:
        return this.receive(given as Exclude<Message, CommonMessage>, result, besidePanel(panel));
    }
  }
}
