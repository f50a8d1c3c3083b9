import * as vscode from 'vscode';
import type { EvaluationRequest, EvaluationWork } from '../../api/evaluate';
import type { Host } from '../../api/host';
import { InputError } from '../../core/diagnostics';
import { baseName } from '../../core/format';
import type { PromptInput } from '../../core/plans/plan';
import type { Subset } from '../../core/plans/subsets';
import { outcomesOnly } from '../../core/runs/outcome';
import type { RunHeader } from '../../core/runs/run';
import type { Work } from '../../core/work';
import { diagnosticsOf } from '../editor/errors';
import { newestInputOf, storeOf } from '../editor/workspace';
import { confirmCost } from '../host/confirmCost';
import type { FileDiagnostics } from '../language/fileDiagnostics';
import { Result } from '../page/result';

export type EvaluationChoices = Partial<Omit<EvaluationRequest, 'input'>> & Pick<PromptInput, 'split'>;

export interface Evaluation {
  result: Result;
  /** Never rejects: what went wrong is in the result. */
  finished: Promise<void>;
}

/** The evaluations going on in this window, at most one for each prompt or study. */
export class Evaluations implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  /** Fires when one starts, stores its first rows, or ends. */
  readonly onDidChange = this.changed.event;
  private readonly active = new Map<
    string,
    { result: Result; controller: AbortController; subset?: Subset }
  >();

  constructor(
    private readonly host: Host,
    private readonly diagnostics: FileDiagnostics,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  get isBusy(): boolean {
    return this.active.size > 0;
  }

  all(): Result[] {
    return [...this.active.values()].map(({ result }) => result);
  }

  of(file: string): Result | undefined {
    return this.active.get(file)?.result;
  }

  /** Whether the file is being evaluated in full, and not on a sample or its mistakes. */
  isOnAllRows(file: string): boolean {
    const going = this.active.get(file);
    return going !== undefined && !going.subset && !going.controller.signal.aborted;
  }

  /** The evaluation that is writing this run, if there is one. */
  writing({ id, prompt, study }: RunHeader): Result | undefined {
    const result = this.of(study?.file ?? prompt.file);
    return result?.state.run?.header.id === id ? result : undefined;
  }

  /** Evaluates the document's text, saved or not, in place of any earlier evaluation of it. */
  start(document: vscode.TextDocument, choices: EvaluationChoices): Evaluation {
    const { subset, split, stability, useCache = true } = choices;
    const { version } = document;
    this.diagnostics.report(document, version, []);
    const file = document.uri.fsPath;
    this.cancel(file);
    const result = new Result(file, storeOf(file), {
      activity: { title: 'Reading the data' },
      subset,
      isTest: split !== undefined,
      problems: [],
    });
    const controller = new AbortController();
    this.active.set(file, { result, controller, subset });
    this.changed.fire();

    const finished = newestInputOf(document)
      .then((input) =>
        this.evaluate({ input: { ...input, split }, subset, stability, useCache }, result, controller.signal),
      )
      .catch((thrown: unknown) => {
        if (controller.signal.aborted) return;
        const problems = diagnosticsOf(thrown);
        if (!(thrown instanceof InputError)) this.log.error(thrown as Error);
        this.diagnostics.report(
          document,
          version,
          problems.filter(({ place, severity }) => place?.file === file && severity === 'error'),
        );
        result.update({ problems });
      })
      .finally(() => {
        result.update({ activity: undefined });
        if (this.of(file) === result) this.active.delete(file);
        this.changed.fire();
      });
    return { result, finished };
  }

  /** Without a file, all of them. */
  cancel(promptFile?: string): void {
    for (const [file, { controller }] of this.active) if (file === (promptFile ?? file)) controller.abort();
  }

  dispose(): void {
    this.cancel();
    this.changed.dispose();
  }

  private async evaluate(request: EvaluationRequest, result: Result, signal: AbortSignal): Promise<void> {
    const { checkEvaluation } = await import('../../api/evaluate');
    const checked = await checkEvaluation(request, this.host, signal);
    // A prompt's warnings are shown with its run.
    if (checked.study) result.update({ study: { ...checked.study, runs: [] }, problems: checked.warnings });
    const work: Work = { signal, onActivity: (activity) => result.update({ activity }) };
    if (!(await confirmCost(checked, 'Evaluate', baseName(request.input.file), work))) return;
    await checked.run({ ...work, ...(checked.study ? this.followStudy(result) : this.followPrompt(result)) });
  }

  private followPrompt(result: Result): Partial<EvaluationWork> {
    return {
      onProgress: (run) => {
        const isNew = run !== result.state.run;
        result.update({ run, ...(isNew && { runs: [...(result.state.runs ?? []), run] }) });
        if (isNew) this.changed.fire();
      },
    };
  }

  private followStudy(result: Result): Partial<EvaluationWork> {
    return {
      onProgress: (run) => {
        if (run === result.state.run) return;
        result.update({ run });
        this.changed.fire();
      },
      onRunEnd: (run) => {
        const study = result.state.study!;
        result.update({ study: { ...study, runs: [...study.runs, outcomesOnly(run)] } });
      },
    };
  }
}
