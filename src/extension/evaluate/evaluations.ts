import * as vscode from 'vscode';
import { InputError, isError } from '../../core/diagnostics';
import type { PromptInput } from '../../core/plans/plan';
import type { Subset } from '../../core/plans/subsets';
import type { AskOptions } from '../../core/predictors/predictor';
import { evaluate } from '../../core/runner/evaluate';
import type { Services } from '../../core/runner/services';
import { outcomesOnly } from '../../core/runs/outcome';
import type { Run, RunHeader } from '../../core/runs/run';
import { describePlan } from '../../core/studies/planStudy';
import { runStudy } from '../../core/studies/runStudy';
import { isStudyFile } from '../../core/studies/studyFile';
import { withoutReplacedAnswers } from '../../node/store/afresh';
import { diagnosticsOf } from '../editor/errors';
import type { FileDiagnostics } from '../language/fileDiagnostics';
import { Result } from '../page/result';
import { newestInputOf, readDatasets, storeOf } from '../editor/workspace';
import type { WarmEngine } from '../host/warmEngine';

export interface EvaluationChoices {
  subset?: Subset;
  useCache?: boolean;
}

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
    private readonly engine: WarmEngine,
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
  start(document: vscode.TextDocument, { subset, useCache = true }: EvaluationChoices): Evaluation {
    const { version } = document;
    this.diagnostics.report(document, version, []);
    const file = document.uri.fsPath;
    this.cancel(file);
    const result = new Result(file, storeOf(file), {
      activity: { title: 'Reading the data' },
      subset,
      problems: [],
    });
    const controller = new AbortController();
    this.active.set(file, { result, controller, subset });
    this.changed.fire();

    const options: AskOptions = {
      useCache,
      signal: controller.signal,
      onActivity: (activity) => result.update({ activity }),
    };
    const finished = newestInputOf(document)
      .then((input) => this[isStudyFile(file) ? 'runStudy' : 'runPrompt'](result, input, options, subset))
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

  private withServices(
    { result: { store, state }, input, isLocal }: { result: Result; input: PromptInput; isLocal: boolean },
    options: AskOptions,
    job: (services: Services) => Promise<void>,
  ): Promise<void> {
    const work = { store, input, subset: state.subset, useCache: options.useCache };
    return this.engine.withServices(store, isLocal, options, (services) =>
      withoutReplacedAnswers(work, services, job),
    );
  }

  private async runPrompt(
    result: Result,
    input: PromptInput,
    options: AskOptions,
    subset?: Subset,
  ): Promise<void> {
    const { plans, diagnostics } = await readDatasets(
      'plan',
      { input, subset, store: result.store },
      options.signal,
    );
    if (diagnostics.some(isError)) throw new InputError(diagnostics);

    const onProgress = (run: Run) => {
      const isNew = run !== result.state.run;
      result.update({ run, ...(isNew && { runs: [...(result.state.runs ?? []), run] }) });
      if (isNew) this.changed.fire();
    };
    const isLocal = plans.some(({ model }) => model.kind === 'local');
    await this.withServices({ result, input, isLocal }, options, async (services) => {
      for (const plan of plans) await evaluate(plan, services, { ...options, onProgress });
    });
  }

  private async runStudy(result: Result, input: PromptInput, options: AskOptions): Promise<void> {
    const plan = await readDatasets('study', input, options.signal);
    result.update({
      study: { name: plan.name, size: describePlan(plan), runs: [] },
      problems: plan.warnings,
    });

    const onProgress = (run: Run) => {
      if (run === result.state.run) return;
      result.update({ run });
      this.changed.fire();
    };
    await this.withServices(
      { result, input, isLocal: plan.localModels.length > 0 },
      options,
      async (services) => {
        const runs = runStudy(
          plan,
          async (step) => (await readDatasets('step', step, options.signal)).plans[0],
          services,
          { ...options, onProgress },
        );
        for await (const run of runs) {
          const study = result.state.study!;
          result.update({ study: { ...study, runs: [...study.runs, outcomesOnly(run)] } });
        }
      },
    );
  }
}
