import { InputError, inputError, isError, type Diagnostic } from '../core/diagnostics';
import type { PromptInput } from '../core/plans/plan';
import type { Subset } from '../core/plans/subsets';
import { blankRun } from '../core/runner/evaluate';
import { evaluateMetered } from '../core/runner/metered';
import type { Services } from '../core/runner/services';
import { mayBePaid } from '../core/runs/cost';
import type { Run } from '../core/runs/run';
import { describePlan, type StudyStep } from '../core/studies/planStudy';
import { runStudy, type StudyOptions } from '../core/studies/runStudy';
import { isStudyFile } from '../core/studies/studyFile';
import type { Work } from '../core/work';
import { withoutReplacedAnswers } from '../node/store/afresh';
import { estimateRuns, estimateStudy, type Estimable } from './estimate';
import { keepFirstView } from './firstView';
import type { Host } from './host';
import type { EstimatedWork } from './lookups';
import { needsEngine, withServices } from './withServices';

/** Plain data, which goes whole to the job that plans it. */
export interface EvaluationRequest {
  /** The prompt or the study. */
  input: PromptInput;
  /** Of a prompt's rows. By default, all of them. */
  subset?: Subset;
  /** Also asks about each row after changes that should not matter. */
  stability?: boolean;
  useCache: boolean;
}

export interface EvaluationWork extends Work, Pick<StudyOptions, 'onProgress' | 'onFault'> {
  /** Called with each run that has finished, or that has failed in a study. */
  onRunEnd?: (run: Run) => void;
}

export interface CheckedEvaluation extends Estimable {
  warnings: Diagnostic[];
  /** The files that it reads, which no output may replace. */
  inputs: string[];
  /** `size` is as in "12 runs on 2 models, 3,600 rows in all". */
  study?: { name: string; size: string };
  /** Each run with no answers, to check what is asked of its figures before any work is done. */
  blankRuns(): AsyncIterable<Run> | Iterable<Run>;
  /** Stores each run as it goes. A study goes on after a run has failed, and a prompt's evaluation throws. */
  run(work: EvaluationWork): Promise<void>;
}

interface Planned extends Omit<CheckedEvaluation, 'run'> {
  usesEngine: boolean;
  runs: (services: Services, options: StudyOptions) => AsyncIterable<Run>;
}

/** Reads the data and checks all that needs no model. If anything is wrong, it throws an `InputError`. */
export async function checkEvaluation(
  request: EvaluationRequest,
  host: Host,
  signal?: AbortSignal,
): Promise<CheckedEvaluation> {
  const store = host.storeOf(request.input.file);
  const { usesEngine, runs, ...checked } = await (isStudyFile(request.input.file)
    ? plannedStudy(request, host, signal)
    : plannedPrompt(request, store, host, signal));
  return {
    ...checked,
    run: ({ onRunEnd, ...work }) =>
      withServices({ host, store, usesEngine, work }, (all) =>
        withoutReplacedAnswers({ ...request, store }, all, async (services) => {
          for await (const run of runs(services, { ...work, useCache: request.useCache })) {
            onRunEnd?.(run);
            await keepFirstView(store, run);
          }
        }),
      ),
  };
}

async function plannedPrompt(
  request: EvaluationRequest,
  store: string,
  host: Host,
  signal?: AbortSignal,
): Promise<Planned> {
  const { plans, diagnostics } = await host.runDatasetJob('planEvaluation', { ...request, store }, signal);
  if (diagnostics.some(isError)) throw new InputError(diagnostics);
  return {
    warnings: diagnostics,
    inputs: plans.flatMap(({ header }) => header.sources!.map(({ file }) => file)),
    usesEngine: plans.some(needsEngine),
    mayBePaid: plans.some(mayBePaid),
    estimate: (work) => estimateRuns(plans, workOf(request), host, work),
    blankRuns: () => plans.map(blankRun),
    async *runs(services, options) {
      for (const plan of plans) yield await evaluateMetered(plan, services, options);
    },
  };
}

async function plannedStudy(request: EvaluationRequest, host: Host, signal?: AbortSignal): Promise<Planned> {
  if (request.stability)
    throw inputError(
      undefined,
      'A stability check is for one prompt, and this is a study. Name a .prompty file.',
    );
  const study = await host.runDatasetJob('planStudy', request, signal);
  const plannerFor = (work: Work) => async (step: StudyStep) =>
    (await host.runDatasetJob('planStep', step, work.signal)).plans[0];
  return {
    warnings: study.warnings,
    inputs: study.inputs,
    study: { name: study.name, size: describePlan(study) },
    usesEngine: study.localModels.length > 0,
    mayBePaid: study.mayBePaid,
    estimate: (work) => estimateStudy(study.steps, plannerFor(work), workOf(request), host, work),
    async *blankRuns() {
      for (const step of study.steps)
        yield blankRun((await host.runDatasetJob('planStep', step, signal)).plans[0]);
    },
    runs: (services, options) => runStudy(study, plannerFor(options), services, options),
  };
}

const workOf = ({ input, useCache }: EvaluationRequest): EstimatedWork => ({ file: input.file, useCache });
