import * as vscode from 'vscode';
import type { FoundRow } from '../../core/authoring/findRow';
import type { FromPreviewPage, PreviewBookmark, PreviewPageState } from '../../core/authoring/page';
import { baseName } from '../../core/format';
import { diagnosticsOf, reportingErrors } from '../editor/errors';
import { oneAtATime } from '../editor/oneAtATime';
import { ownersOf } from '../editor/templateOwners';
import { besidePanel, loadPage } from '../page/pageHtml';
import { revealPlace, revealRow } from '../page/reveal';
import { isPrompt, isTrustedFor } from '../editor/workspace';
import type { Previewer } from './previewer';

/** The one preview. It follows the prompt that is being edited. */
export class PreviewPanel
  implements vscode.WebviewPanelSerializer<PreviewBookmark | undefined>, vscode.Disposable
{
  readonly viewType = 'assay.preview';
  private panel: vscode.WebviewPanel | undefined;
  private state: PreviewPageState | undefined;
  private found: FoundRow | undefined;
  /** The row that was last asked for, which may not be shown yet, and how many there are, once that is known. */
  private number = 1;
  private total = Infinity;
  /** Stands for what a trial answers, so that one is never shown beside other messages. */
  private question = '';
  private trying: AbortController | undefined;
  private subscriptions: vscode.Disposable | undefined;

  private readonly refresh = oneAtATime(() => this.build());

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly previewer: Previewer,
    private readonly onDidChangeFiles: vscode.Event<void>,
  ) {}

  show(bookmark: PreviewBookmark, viewColumn = vscode.ViewColumn.Beside): void {
    if (this.state?.isOutdated) this.previewer.reset();
    if (this.panel) this.panel.reveal(undefined, true);
    else
      this.attach(
        vscode.window.createWebviewPanel(
          this.viewType,
          'Preview',
          { viewColumn, preserveFocus: true },
          { enableFindWidget: true },
        ),
      );
    this.follow(bookmark);
  }

  /** At the row that is shown, if it is this prompt's. */
  showPrompt(file: string): void {
    this.show(this.state?.bookmark.file === file ? this.state.bookmark : { file, choice: { number: 1 } });
  }

  deserializeWebviewPanel(panel: vscode.WebviewPanel, bookmark: PreviewBookmark | undefined): Promise<void> {
    if (!bookmark || this.panel) panel.dispose();
    else {
      this.attach(panel);
      this.follow(bookmark);
    }
    return Promise.resolve();
  }

  dispose(): void {
    this.trying?.abort();
    this.subscriptions?.dispose();
    this.previewer.reset();
    [this.panel, this.state, this.found, this.question] = [undefined, undefined, undefined, ''];
  }

  private attach(panel: vscode.WebviewPanel): void {
    this.panel = panel;
    loadPage(panel, this.extensionUri);
    this.subscriptions = vscode.Disposable.from(
      panel.webview.onDidReceiveMessage(reportingErrors((message: FromPreviewPage) => this.receive(message))),
      panel.onDidDispose(() => this.dispose()),
      this.onDidChangeFiles(this.refresh),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if ([this.state?.bookmark.file, this.found?.prompt.source.file].includes(document.uri.fsPath))
          this.refresh();
      }),
      vscode.window.onDidChangeActiveTextEditor((editor) => editor && this.followEditor(editor.document)),
    );
  }

  private async followEditor(document: vscode.TextDocument): Promise<void> {
    const prompts = isPrompt(document) ? [document.uri] : await ownersOf(document.uri);
    const files = prompts.map(({ fsPath }) => fsPath);
    if (files[0] && this.state && !files.includes(this.state.bookmark.file))
      this.follow({ file: files[0], choice: { id: this.found?.row.id, number: 1 } });
  }

  private follow(bookmark: PreviewBookmark, total = Infinity): void {
    [this.number, this.total] = [bookmark.choice.number, total];
    const kept = this.state?.bookmark.file === bookmark.file ? this.state : undefined;
    this.state = {
      page: 'preview',
      title: baseName(bookmark.file),
      isOutdated: false,
      problems: [],
      canTry: false,
      ...kept,
      bookmark,
    };
    if (!kept) this.update({});
    this.refresh();
  }

  private update(change: Partial<PreviewPageState>): void {
    if (!this.panel || !this.state) return;
    this.state = { ...this.state, ...change };
    this.panel.title = `Preview: ${baseName(this.state.bookmark.file)}`;
    void this.panel.webview.postMessage(this.state);
  }

  private async build(): Promise<void> {
    const bookmark = this.state?.bookmark;
    if (!bookmark || !this.panel?.visible) return;
    const isCurrent = () => this.state?.bookmark === bookmark;
    try {
      const { found, preview } = await this.previewer.preview(bookmark);
      if (!isCurrent()) return;
      const { asking, problems, row, prompt, name } = found;
      const texts = preview.turns.map(({ role, stretches }) => [
        role,
        stretches.map(({ text }) => text).join(''),
      ]);
      const model = asking && { ...asking.model, place: undefined, training: undefined };
      this.ask(JSON.stringify([texts, row, prompt.labels, asking?.answer, model]));
      [this.found, this.number, this.total] = [found, found.number, found.total];
      this.update({ title: name, preview, problems, isOutdated: false, canTry: asking !== undefined });
    } catch (thrown) {
      if (!isCurrent()) return;
      this.ask('');
      this.update({ problems: diagnosticsOf(thrown), isOutdated: true, canTry: false });
    }
  }

  private ask(question: string): void {
    if (question === this.question) return;
    this.question = question;
    this.trying?.abort();
    this.state = { ...this.state!, trial: undefined, written: undefined, activity: undefined };
  }

  private async tryRow(): Promise<void> {
    const { found } = this;
    if (!found || !(await isTrustedFor('Trying a row'))) return;
    this.trying?.abort();
    const { signal } = (this.trying = new AbortController());
    const update = (change: Partial<PreviewPageState>) => {
      if (!signal.aborted) this.update(change);
    };
    update({ activity: { title: 'Starting' }, trial: undefined, written: undefined, problems: [] });
    try {
      const trial = await this.previewer.try(found, {
        signal,
        onActivity: (activity) => update({ activity }),
        onText: (written) => update({ written }),
      });
      update({ trial, activity: undefined, written: undefined });
    } catch (thrown) {
      update({ problems: diagnosticsOf(thrown), activity: undefined });
    }
    // The model may have been downloaded, and its tokenizer with it.
    if (this.state?.trial) this.refresh();
  }

  private receive(message: FromPreviewPage): unknown {
    const { state, panel, found } = this;
    if (!state || !panel) return undefined;
    const { bookmark } = state;
    switch (message.kind) {
      case 'ready':
        this.update({});
        this.refresh();
        return undefined;
      case 'step':
      case 'showRow': {
        const { choice } = bookmark;
        const wanted = message.kind === 'step' ? this.number + message.by : message.number;
        const number = Math.max(1, Math.min(wanted, this.total));
        this.follow({ ...bookmark, choice: { ...choice, id: undefined, number } }, this.total);
        return undefined;
      }
      case 'showDataset':
        this.follow({ ...bookmark, choice: { dataset: message.index, number: 1 } });
        return undefined;
      case 'dropSettings':
        this.follow({ ...bookmark, settings: undefined });
        return undefined;
      case 'try':
        return this.tryRow();
      case 'cancel':
        this.trying?.abort();
        this.update({ activity: undefined });
        return undefined;
      case 'setUp':
        return vscode.commands.executeCommand('assay.setUp', vscode.Uri.file(bookmark.file));
      case 'openData':
        return (
          found && revealRow({ data: found.data, id: found.row.id, line: found.row.line }, besidePanel(panel))
        );
      case 'openProblem': {
        const place = state.problems[message.index]?.place;
        return place && revealPlace(place, besidePanel(panel));
      }
    }
  }
}
