import { setTimeout } from 'node:timers/promises';
import * as vscode from 'vscode';
import { checkLengths, type Checked } from '../../core/authoring/check';
import type { Fix } from '../../core/authoring/offer';
import type { Diagnostic } from '../../core/diagnostics';
import { baseName } from '../../core/format';
import { diagnosticsOf } from '../editor/errors';
import { oneAtATime } from '../editor/oneAtATime';
import { editTo } from '../editor/rewrite';
import { ownersOf, templatesOf } from '../editor/templateOwners';
import { inputOf, isPrompt, isPromptOrStudy } from '../editor/workspace';
import type { Checker } from './checker';
import { squiggleAt, squiggleIn } from './squiggles';

interface Findings extends Omit<Checked, 'lengths'> {
  version: number;
  /** The application's files that the prompt takes its messages from. */
  templates: string[];
  /** From evaluating this version, such as a model that cannot be found. */
  reported: Diagnostic[];
}

// How long the other diagnostics wait for those that take a tokenizer, so that these do not flicker.
const tokenizerTime = 25;

/** The squiggles of the prompts and studies in sight, and of their templates, as they are typed, with their quick fixes. */
export class FileDiagnostics implements vscode.CodeActionProvider, vscode.Disposable {
  private readonly lensesChanged = new vscode.EventEmitter<void>();
  readonly onDidChangeLenses = this.lensesChanged.event;
  private readonly collection = vscode.languages.createDiagnosticCollection('assay');
  private readonly findings = new Map<vscode.TextDocument, Findings>();
  /** Each is tried before it is offered, which is too slow to repeat whenever the cursor moves. */
  private readonly fixes = new WeakMap<Diagnostic, Promise<Fix[]>>();
  private readonly waiting = new Set<vscode.TextDocument>();
  private readonly subscriptions: vscode.Disposable;
  /** Counting that typing has overtaken is skipped. */
  private counting = Promise.resolve<Diagnostic[]>([]);
  private marked: vscode.Uri[] = [];

  private readonly checkWaiting = oneAtATime(async () => {
    for (const document of this.waiting) {
      this.waiting.delete(document);
      await this.check(document);
    }
  });

  constructor(
    private readonly checker: Checker,
    onDidChangeFiles: vscode.Event<void>,
  ) {
    const checkVisible = () =>
      vscode.window.visibleTextEditors.forEach(({ document }) => void this.checkSoon(document));
    this.subscriptions = vscode.Disposable.from(
      this.collection,
      this.lensesChanged,
      onDidChangeFiles(checkVisible),
      vscode.window.onDidChangeVisibleTextEditors(checkVisible),
      vscode.workspace.onDidChangeTextDocument(({ document }) => this.checkSoon(document)),
      vscode.workspace.onDidCloseTextDocument((document) => {
        if (this.findings.delete(document)) this.publish();
      }),
    );
    checkVisible();
  }

  sizeOf(study: vscode.TextDocument): Checked['size'] {
    return this.findings.get(study)?.size;
  }

  hasRowsToLabel(prompt: vscode.TextDocument): boolean {
    return this.findings.get(prompt)?.hasRowsToLabel === true;
  }

  /** Shows what an evaluation found, until the document is edited or evaluated again. */
  report(document: vscode.TextDocument, version: number, reported: Diagnostic[]): void {
    if (document.version !== version || document.isClosed) return;
    const known = this.findings.get(document);
    this.findings.set(document, {
      ...(known?.version === version ? known : { version, diagnostics: [], templates: [] }),
      reported,
    });
    this.publish();
  }

  async provideCodeActions(shown: vscode.TextDocument, range: vscode.Range): Promise<vscode.CodeAction[]> {
    const actions: vscode.CodeAction[] = [];
    for (const [document, found] of [...this.findings])
      if (document === shown || found.templates.includes(shown.uri.fsPath))
        actions.push(...(await this.actionsAt(new vscode.Location(shown.uri, range), document, found)));
    return actions;
  }

  dispose(): void {
    this.waiting.clear();
    this.subscriptions.dispose();
  }

  /** Every fix is an edit of `document`, also where its squiggle is in the application's file. */
  private async actionsAt({ uri, range }: vscode.Location, document: vscode.TextDocument, found: Findings) {
    const actions: vscode.CodeAction[] = [];
    const isElsewhere = uri.fsPath !== document.uri.fsPath;
    if (found.version !== document.version) return actions;
    for (const diagnostic of found.diagnostics) {
      const { place } = diagnostic;
      const squiggle = isElsewhere
        ? place?.file === uri.fsPath && squiggleAt(place, diagnostic)
        : squiggleIn(document, diagnostic, found.templates);
      if (!squiggle || !squiggle.range.intersection(range)) continue;
      if (!this.fixes.has(diagnostic))
        this.fixes.set(
          diagnostic,
          this.checker.ask('findFixes', { input: inputOf(document), diagnostic }).catch(() => []),
        );
      const fixes = await this.fixes.get(diagnostic)!;
      // A fix is the file's whole text, and would undo what has been typed since.
      if (found.version !== document.version) return [];
      const where = isElsewhere ? ` (in ${baseName(document.fileName)})` : '';
      actions.push(
        ...fixes.map((fix) => actionFor(document, { ...fix, title: fix.title + where }, squiggle)),
      );
    }
    return actions;
  }

  private async checkSoon(document: vscode.TextDocument): Promise<void> {
    if (isPromptOrStudy(document)) this.waiting.add(document);
    else
      for (const owner of await ownersOf(document.uri))
        this.waiting.add(await vscode.workspace.openTextDocument(owner));
    if (this.waiting.size) this.checkWaiting();
  }

  private async check(document: vscode.TextDocument): Promise<void> {
    const { version } = document;
    const { diagnostics, lengths, size, hasRowsToLabel } = await this.checker
      .ask('checkFile', inputOf(document))
      .catch((thrown: unknown): Checked => ({ diagnostics: diagnosticsOf(thrown), lengths: [] }));
    const templates = isPrompt(document) ? await templatesOf(document.uri.fsPath) : [];
    const isCurrent = () => document.version === version && !document.isClosed;
    const show = (more: Diagnostic[]) => {
      if (!isCurrent()) return;
      const known = this.findings.get(document);
      const reported = known?.version === version ? known.reported : [];
      this.findings.set(document, {
        version,
        templates,
        size,
        hasRowsToLabel,
        diagnostics: [...diagnostics, ...more],
        reported,
      });
      this.publish();
      if (size?.description !== known?.size?.description || hasRowsToLabel !== known?.hasRowsToLabel)
        this.lensesChanged.fire();
    };
    if (!isCurrent()) return;
    const counted = (this.counting = this.counting.then(() =>
      isCurrent() ? checkLengths(lengths, this.checker.countTokens) : [],
    ));
    const quick = await Promise.race([counted, setTimeout(tokenizerTime)]);
    show(quick ?? []);
    if (!quick) void counted.then(show);
  }

  private publish(): void {
    const byFile = new Map<string, vscode.Diagnostic[]>();
    const add = (file: string, squiggle: vscode.Diagnostic) => {
      const others = byFile.get(file) ?? [];
      if (!others.some(({ message, range }) => message === squiggle.message && range.isEqual(squiggle.range)))
        byFile.set(file, [...others, squiggle]);
    };
    for (const [document, { diagnostics, reported, templates }] of this.findings) {
      for (const detail of [...diagnostics, ...reported]) {
        add(document.uri.fsPath, squiggleIn(document, detail, templates));
        if (detail.place && (detail.severity === 'error' || templates.includes(detail.place.file)))
          add(detail.place.file, squiggleAt(detail.place, detail));
      }
    }
    const cleared = this.marked.map((uri): [vscode.Uri, undefined] => [uri, undefined]);
    this.marked = [...byFile.keys()].map((file) => vscode.Uri.file(file));
    const found = [...byFile.values()].map((squiggles, i): [vscode.Uri, vscode.Diagnostic[]] => [
      this.marked[i]!,
      squiggles,
    ]);
    this.collection.set([...cleared, ...found]);
  }
}

function actionFor(document: vscode.TextDocument, fix: Fix, squiggle: vscode.Diagnostic): vscode.CodeAction {
  const action = new vscode.CodeAction(fix.title, vscode.CodeActionKind.QuickFix);
  action.diagnostics = [squiggle];
  action.isPreferred = fix.isPreferred;
  if ('asks' in fix)
    action.command = {
      title: fix.title,
      command: fix.asks === 'gold' ? 'assay.labelRows' : 'assay.setUp',
      arguments: [document.uri],
    };
  else (action.edit = new vscode.WorkspaceEdit()).set(document.uri, [editTo(document, fix.text)]);
  return action;
}
