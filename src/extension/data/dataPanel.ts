import * as vscode from 'vscode';
import { baseName, count } from '../../core/format';
import type { DataPageState, FromDataPage } from '../../core/inspection/page';
import type { Subject } from '../../core/inspection/subject';
import { isPromptFile } from '../../core/prompt/prompty';
import { textOverride } from '../../core/settings/overrides';
import { checkTableOutput, noteOnChangedCells, writeTable } from '../../node/outputs/writeTable';
import type { PromptArgument } from '../choosePrompt';
import { diagnosticsOf, reportingErrors } from '../errors';
import { besidePanel, loadPage } from '../page/pageHtml';
import { revealPlace, revealRow } from '../page/reveal';
import { readDatasets } from '../workspace';
import { chooseDataset, isDataset } from './chooseDataset';
import { chooseOutput, openOutput, tableDialog } from './chooseOutput';

const isPrompt = ({ fsPath }: vscode.Uri) => isPromptFile(fsPath);

/** The one panel of "Inspect Dataset". */
export class DataPanel implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private shown:
    { uri: vscode.Uri; gold?: string; state: DataPageState; reading: AbortController } | undefined;

  constructor(private readonly extensionUri: vscode.Uri) {}

  /** A prompt stands for its datasets, read with its settings. */
  async inspect(given: PromptArgument): Promise<void> {
    const active = vscode.window.activeTextEditor?.document.uri;
    const uri =
      (given instanceof vscode.Uri ? given : given?.resourceUri) ??
      (active && (isDataset(active) || isPrompt(active))
        ? active
        : await chooseDataset('Inspect Dataset', 'Choose a file'));
    if (!uri) return;
    if (this.panel) this.panel.reveal(undefined, true);
    else this.open();
    await this.read(uri);
  }

  dispose(): void {
    this.shown?.reading.abort();
    this.shown = undefined;
  }

  private open(): void {
    const beside = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    const panel = (this.panel = vscode.window.createWebviewPanel('assay.data', 'Dataset', beside, {
      enableFindWidget: true,
    }));
    loadPage(panel, this.extensionUri);
    panel.webview.onDidReceiveMessage(reportingErrors((message: FromDataPage) => this.receive(message)));
    panel.onDidDispose(() => {
      this.panel = undefined;
      this.dispose();
    });
  }

  private async read(uri: vscode.Uri, gold?: string): Promise<void> {
    this.dispose();
    const title = baseName(uri.fsPath);
    const state: DataPageState = { page: 'data', title, canChooseGold: !isPrompt(uri), problems: [] };
    const reading = new AbortController();
    this.shown = { uri, gold, state, reading };
    if (this.panel) this.panel.title = `Dataset: ${title}`;
    this.post();
    try {
      state.inspections = await readDatasets('inspect', await subjectOf(uri, gold), reading.signal);
    } catch (error) {
      Object.assign(state, { inspections: [], problems: diagnosticsOf(error) });
    }
    this.post();
  }

  private post(): void {
    if (this.shown) void this.panel?.webview.postMessage(this.shown.state);
  }

  private async receive(message: FromDataPage): Promise<unknown> {
    if (!this.shown || !this.panel) return undefined;
    const { uri, gold, state } = this.shown;
    switch (message.kind) {
      case 'ready':
        this.post();
        return undefined;
      case 'inspectAgain':
        return this.read(uri, state.problems.length ? undefined : gold);
      case 'chooseGold':
        return this.read(uri, message.column);
      case 'drawSample':
        return drawSample(await subjectOf(uri, gold), state);
      case 'openCopy':
        return revealRow(
          { data: state.inspections![message.dataset]!.settings, id: message.id, line: message.line },
          besidePanel(this.panel),
        );
      case 'openProblem': {
        const place = state.problems[message.index]?.place;
        return place && revealPlace(place, besidePanel(this.panel));
      }
    }
  }
}

async function subjectOf(uri: vscode.Uri, gold: string | undefined): Promise<Subject> {
  const text = isPrompt(uri) ? (await vscode.workspace.openTextDocument(uri)).getText() : undefined;
  return { file: uri.fsPath, text, overrides: gold === undefined ? [] : [textOverride('data.label', gold)] };
}

async function drawSample(subject: Subject, { inspections }: DataPageState): Promise<void> {
  const title = 'Draw a Sample to Label';
  const { counts, settings } = inspections![0]!;
  const most = counts.read - counts.filteredOut;
  const size = await vscode.window.showInputBox({
    title,
    prompt: 'How many rows? With 250, accuracy is known to about 6 points either way, and with 1,000 to 3.',
    value: String(Math.min(250, most)),
    validateInput: (text) =>
      /^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= most
        ? undefined
        : `From 1 to ${count(most)}.`,
  });
  if (!size) return;
  const inputs = await readDatasets('named', [subject]);
  const output = await chooseOutput(tableDialog(title, settings.file, 'sample'), inputs);
  if (!output) return;
  await checkTableOutput(output);
  const sheet = await readDatasets('sample', { subject, size: Number(size) });
  await writeTable(output, sheet);
  const note = noteOnChangedCells(output.file, sheet);
  if (note) void vscode.window.showInformationMessage(note);
  await openOutput(output.file, vscode.ViewColumn.One);
}
