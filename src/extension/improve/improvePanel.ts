import * as vscode from 'vscode';
import type { Host } from '../../api/host';
import { inputError } from '../../core/diagnostics';
import { baseName } from '../../core/format';
import type { FromImprovePage } from '../../core/improve/page';
import { normalizeLineEnds } from '../../core/source';
import { choosePrompt, type PromptArgument } from '../editor/choosePrompt';
import { reportingErrors } from '../editor/errors';
import { rewrite } from '../editor/rewrite';
import { saveOwnEdit } from '../editor/saveOwnEdit';
import { isTrustedFor, newestInputOf } from '../editor/workspace';
import { besidePanel, loadPage } from '../page/pageHtml';
import { readOnlyDocument } from '../page/readOnlyDocuments';
import { revealPlace } from '../page/reveal';
import { setUp } from '../start/setUp';
import type { EditorSearch } from './search';

const postInterval = 150;

/** Improve Prompt: a page for each prompt that is being improved. Closing it ends the search, and changes nothing. */
export class ImprovePanels implements vscode.Disposable {
  private readonly pages = new Map<string, { panel: vscode.WebviewPanel; search: EditorSearch }>();
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly host: Host,
  ) {}

  async improve(given: PromptArgument): Promise<void> {
    if (!(await isTrustedFor('Improving a prompt'))) return;
    const chosen = await choosePrompt(given, 'Improve Prompt');
    if (chosen && chosen.scheme !== 'file')
      throw inputError(undefined, 'Save the prompt as a .prompty file beside its data first.');
    const uri = chosen && (await setUp(chosen));
    if (!uri) return;
    const input = await newestInputOf(await vscode.workspace.openTextDocument(uri));
    const { EditorSearch } = await import('./search');
    const earlier = this.pages.get(input.file);
    const panel = earlier?.panel ?? this.newPanel(input.file);
    panel.reveal(undefined, true);
    if (earlier?.search.state.activity) return;
    const search = new EditorSearch(
      input,
      () => (this.timer ??= setTimeout(() => this.post(), postInterval)),
    );
    this.pages.set(input.file, { panel, search });
    this.post();
    await search.run(this.host);
  }

  dispose(): void {
    clearTimeout(this.timer);
    for (const { panel } of this.pages.values()) panel.dispose();
  }

  private newPanel(file: string): vscode.WebviewPanel {
    const place = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    const panel = vscode.window.createWebviewPanel('assay.improve', `Improve: ${baseName(file)}`, place);
    loadPage(panel, this.extensionUri);
    panel.webview.onDidReceiveMessage(
      reportingErrors((message: FromImprovePage) => this.receive(file, message)),
    );
    panel.onDidDispose(() => {
      this.pages.get(file)?.search.cancel();
      this.pages.delete(file);
    });
    return panel;
  }

  private post(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    for (const { panel, search } of this.pages.values()) void panel.webview.postMessage(search.state);
  }

  private receive(file: string, message: FromImprovePage): unknown {
    const { panel, search } = this.pages.get(file)!;
    const uri = vscode.Uri.file(file);
    const { executeCommand } = vscode.commands;
    switch (message.kind) {
      case 'ready':
        this.post();
        return undefined;
      case 'cancel':
        search.cancel();
        return undefined;
      case 'again':
        return this.improve(uri);
      case 'accept':
        return accept(search, besidePanel(panel));
      case 'discard':
        return panel.dispose();
      case 'showDiff': {
        const improved = readOnlyDocument(baseName(file), search.text ?? search.input.text);
        const title = `${baseName(file)} ↔ improved`;
        return executeCommand('vscode.diff', uri, improved, title, { viewColumn: besidePanel(panel) });
      }
      case 'test':
        return executeCommand('assay.evaluateOnTest', uri);
      case 'evaluate':
        return executeCommand('assay.evaluate', uri);
      case 'settings':
        return executeCommand('workbench.action.openSettings', 'assay.improve');
      case 'openProblem': {
        const place = search.state.problems[message.index]?.place;
        return place && revealPlace(place, besidePanel(panel));
      }
    }
  }
}

/** An edit that can be undone. It is saved, unless that would also save edits of the user's own. */
async function accept(search: EditorSearch, viewColumn: vscode.ViewColumn): Promise<void> {
  const { input, text, state } = search;
  if (text === undefined || state.offer !== 'open') return;
  const editor = await vscode.window.showTextDocument(vscode.Uri.file(input.file), {
    viewColumn,
    preview: false,
  });
  const { document } = editor;
  const texts = [document.getText(), (await newestInputOf(document)).text];
  if (texts.some((now) => normalizeLineEnds(now) !== normalizeLineEnds(input.text)))
    throw inputError(
      undefined,
      `${baseName(input.file)} was edited after the search began, so nothing was written. Undo your edit, copy the changes from the diff, or improve it again.`,
    );
  const hadEdits = document.isDirty;
  await rewrite(editor, text);
  if (!hadEdits) await saveOwnEdit(document);
  search.update({ offer: 'accepted' });
}
