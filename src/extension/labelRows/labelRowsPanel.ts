import * as vscode from 'vscode';
import { baseName } from '../../core/format';
import type { FromLabelRowsPage, LabelRowsBookmark } from '../../core/labelRows/page';
import type { PromptArgument } from '../editor/choosePrompt';
import { reportingErrors } from '../editor/errors';
import { pathAfterRename } from '../editor/renames';
import { besidePanel, loadPage } from '../page/pageHtml';
import { revealFile, revealPlace } from '../page/reveal';
import { chooseRowsToLabel } from './chooseRowsToLabel';
import { LabelledFile, type Surroundings } from './labelledFile';

interface Parts extends Omit<Surroundings, 'onChange'> {
  extensionUri: vscode.Uri;
  /** A prompt, a dataset or the runs may have changed. */
  changes: vscode.Event<void>[];
}

/** The one panel of "Label Rows". */
export class LabelRowsPanel implements vscode.WebviewPanelSerializer, vscode.Disposable {
  readonly viewType = 'assay.labelRows';
  private panel: vscode.WebviewPanel | undefined;
  private labelled: LabelledFile | undefined;
  private subscriptions: vscode.Disposable | undefined;
  private handled = 0;
  private posting: NodeJS.Immediate | undefined;

  constructor(private readonly parts: Parts) {}

  async label(given: PromptArgument): Promise<void> {
    const chosen = await chooseRowsToLabel(given);
    if (!chosen) return;
    // With the focus, so that the keys work at once.
    if (this.panel) this.panel.reveal();
    else this.attach(vscode.window.createWebviewPanel(this.viewType, 'Label Rows', vscode.ViewColumn.Beside));
    if (this.labelled?.is(chosen)) this.labelled.refresh();
    else this.follow(chosen);
  }

  deserializeWebviewPanel(
    panel: vscode.WebviewPanel,
    bookmark: LabelRowsBookmark | undefined,
  ): Promise<void> {
    if (!bookmark || this.panel) panel.dispose();
    else {
      this.attach(panel);
      this.follow(bookmark);
    }
    return Promise.resolve();
  }

  dispose(): void {
    clearImmediate(this.posting);
    this.subscriptions?.dispose();
    this.posting = this.labelled = this.panel = undefined;
  }

  private attach(panel: vscode.WebviewPanel): void {
    this.panel = panel;
    loadPage(panel, this.parts.extensionUri);
    // A page that is out of sight waits until it is looked at, since its file may be large.
    const refresh = () => panel.visible && this.labelled?.refresh();
    this.subscriptions = vscode.Disposable.from(
      panel.webview.onDidReceiveMessage(
        reportingErrors((message: FromLabelRowsPage) => this.receive(message)),
      ),
      panel.onDidDispose(() => {
        this.labelled?.close();
        this.dispose();
      }),
      panel.onDidChangeViewState(refresh),
      ...this.parts.changes.map((event) => event(refresh)),
      vscode.workspace.onDidSaveTextDocument(() => this.labelled?.refresh()),
      vscode.workspace.onDidRenameFiles((event) => {
        const renamed = this.labelled && pathAfterRename(event, this.labelled.prompt);
        if (renamed !== undefined) this.labelled?.followRename(renamed);
      }),
    );
  }

  private follow(bookmark: LabelRowsBookmark): void {
    this.labelled?.close();
    this.labelled = new LabelledFile(bookmark, { ...this.parts, onChange: () => this.postSoon() });
    this.labelled.refresh();
    this.postSoon();
  }

  /** Once for a burst of key presses. */
  private postSoon(): void {
    this.posting ??= setImmediate(() => {
      this.posting = undefined;
      if (!this.panel || !this.labelled) return;
      const state = { ...this.labelled.state(), handled: this.handled };
      if (state.view) this.panel.title = `Label Rows: ${baseName(state.view.file)}`;
      void this.panel.webview.postMessage(state);
    });
  }

  private async receive(message: FromLabelRowsPage): Promise<void> {
    const { labelled, panel } = this;
    if (!labelled || !panel) return;
    switch (message.kind) {
      case 'ready':
        this.handled = 0;
        break;
      case 'act':
        labelled.act(message.action, message.destination);
        this.handled = message.number;
        break;
      case 'showSkipped':
        labelled.showSkipped();
        break;
      case 'dismissRefusals':
        labelled.dismissRefusals();
        break;
      case 'tryAgain':
        labelled.refresh();
        break;
      case 'evaluate':
        if (!(await labelled.save())) break;
        // The results open beside the prompt, and not in a third column.
        await revealFile(labelled.prompt, besidePanel(panel));
        void vscode.commands.executeCommand('assay.evaluate', vscode.Uri.file(labelled.prompt));
        break;
      case 'openProblem': {
        const place = labelled.state().problems[message.index]?.place;
        if (place) await revealPlace(place, besidePanel(panel));
      }
    }
    this.postSoon();
  }
}
