import { statSync } from 'node:fs';
import * as vscode from 'vscode';
import { distinct } from '../../core/diagnostics';
import { baseName } from '../../core/format';
import type { Extents } from '../../core/inspection/listing';
import type { DataPageState, FromDataPage } from '../../core/inspection/page';
import type { Subject } from '../../core/inspection/subject';
import { isPromptFile } from '../../core/prompt/prompty';
import { textOverride } from '../../core/settings/overrides';
import { stampOf } from '../../node/system/digest';
import { chooseDataset, isDataset } from '../editor/chooseDataset';
import type { PromptArgument } from '../editor/choosePrompt';
import { diagnosticsOf, reportingErrors } from '../editor/errors';
import { pathAfterRename } from '../editor/renames';
import { newestInputOf, openDocumentOf, runDatasetJob } from '../editor/workspace';
import { besidePanel, loadPage } from '../page/pageHtml';
import { revealPlace, revealRow } from '../page/reveal';
import { drawSample } from './drawSample';

const isPrompt = ({ fsPath }: vscode.Uri) => isPromptFile(fsPath);

/** What the user has asked to see. */
interface Request {
  uri: vscode.Uri;
  gold?: string;
  extents: Extents;
}

interface Shown {
  request: Request;
  state: DataPageState;
  reading: AbortController;
  /** Of each file that the page depends on, from before it was read. */
  versions: Map<string, string>;
}

/** The one panel of "Inspect Dataset". It follows its files through edits, saved or not, and renames. */
export class DataPanel implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private shown: Shown | undefined;
  private subscriptions: vscode.Disposable[] = [];

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly onDidChangeFiles: vscode.Event<void>,
  ) {}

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
    await this.read({ uri, extents: {} });
  }

  dispose(): void {
    this.shown?.reading.abort();
    this.shown = undefined;
    for (const subscription of this.subscriptions.splice(0)) subscription.dispose();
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
    this.subscriptions = [
      this.onDidChangeFiles(() => this.followEdits()),
      panel.onDidChangeViewState(() => this.followEdits()),
      vscode.workspace.onDidRenameFiles((event) => this.followRename(event)),
    ];
  }

  /** A page that is out of sight waits until it is looked at, since its file may be large. */
  private async followEdits(): Promise<void> {
    if (!this.shown || !this.panel?.visible) return;
    if ([...this.shown.versions].some(([file, version]) => versionOf(file) !== version))
      await this.readAgain();
  }

  private async followRename(event: vscode.FileRenameEvent): Promise<void> {
    if (!this.shown) return;
    const file = this.shown.request.uri.fsPath;
    const renamed = pathAfterRename(event, file);
    if (renamed !== undefined) await this.readAgain({ uri: vscode.Uri.file(renamed) });
  }

  /** The page keeps what it shows meanwhile, and so its place and its unfolded lists. */
  private async readAgain(change: Partial<Request> = {}): Promise<void> {
    if (this.shown) await this.read({ ...this.shown.request, ...change }, this.shown.state);
  }

  private async read(request: Request, meanwhile?: DataPageState): Promise<void> {
    const { uri, extents } = request;
    const title = baseName(uri.fsPath);
    const state: DataPageState = {
      page: 'data',
      problems: [],
      ...meanwhile,
      title,
      canChooseGold: !isPrompt(uri),
      isReading: true,
    };
    const reading = new AbortController();
    const versions = new Map([[uri.fsPath, versionOf(uri.fsPath)]]);
    this.shown?.reading.abort();
    this.shown = { request, state, reading, versions };
    if (this.panel) this.panel.title = `Dataset: ${title}`;
    this.post();
    try {
      const subject = await subjectOf(request);
      for (const file of isPrompt(uri)
        ? await runDatasetJob('listNamedFiles', [subject], reading.signal)
        : [])
        if (!versions.has(file)) versions.set(file, versionOf(file));
      state.inspections = await runDatasetJob('inspectDatasets', { ...subject, extents }, reading.signal);
      state.problems = distinct(state.inspections.flatMap(({ faults }) => faults));
    } catch (error) {
      Object.assign(state, { inspections: [], problems: diagnosticsOf(error) });
    }
    state.isReading = false;
    if (!reading.signal.aborted) this.post();
  }

  private post(): void {
    if (this.shown) void this.panel?.webview.postMessage(this.shown.state);
  }

  private async receive(message: FromDataPage): Promise<unknown> {
    if (!this.shown || !this.panel) return undefined;
    const { request, state } = this.shown;
    switch (message.kind) {
      case 'ready':
        this.post();
        return undefined;
      case 'inspectAgain':
        // The chosen gold column may be why nothing can be shown.
        return this.readAgain(state.inspections?.length ? {} : { gold: undefined });
      case 'chooseGold':
        return this.readAgain({ gold: message.column });
      case 'showMore':
        return this.readAgain({ extents: { ...request.extents, [message.key]: message.amount } });
      case 'drawSample': {
        const inspection = state.inspections?.[0];
        return inspection && drawSample(await subjectOf(request), inspection);
      }
      case 'openRow': {
        const settings = state.inspections?.[message.dataset]?.settings;
        return settings && revealRow({ ...message.row, data: settings }, besidePanel(this.panel));
      }
      case 'openProblem': {
        const place = state.problems[message.index]?.place;
        return place && revealPlace(place, besidePanel(this.panel));
      }
    }
  }
}

/** Changes with every edit of the file, in the editor or on disk. */
function versionOf(file: string): string {
  const document = openDocumentOf(file);
  if (document?.isDirty) return `unsaved ${document.version}`;
  try {
    return stampOf(statSync(file));
  } catch {
    // Each of a prompt's values is taken for a path, and most are none.
    return '';
  }
}

async function subjectOf({ uri, gold }: Request): Promise<Subject> {
  if (isPrompt(uri)) return newestInputOf(await vscode.workspace.openTextDocument(uri));
  return { file: uri.fsPath, overrides: gold === undefined ? [] : [textOverride('data.label', gold)] };
}
