import type { Diagnostic } from '../core/diagnostics';
import { askedFor, labelAll, savedSheetOf, type Labelled } from '../core/labelling/labelAll';
import type { PromptInput } from '../core/plans/plan';
import { mayBePaid } from '../core/runs/cost';
import type { Work } from '../core/work';
import type { Output } from '../node/outputs/checkOutput';
import { checkTableOutput } from '../node/outputs/writeTable';
import { withoutReplacedAnswers } from '../node/store/afresh';
import { estimatePlans, type Estimable } from './estimate';
import type { Host } from './host';
import { needsEngine, withServices } from './withServices';

export interface LabellingRequest {
  /** A prompt, or a frozen file. */
  input: PromptInput;
  /** The file to label. */
  file: string;
  useCache: boolean;
  /** Also estimates each label's share, if the task has labels. */
  shares?: boolean;
}

export interface CheckedLabelling extends Estimable {
  warnings: Diagnostic[];
  /** The files that it reads or that the prompt names, which no output may replace. */
  inputs: string[];
  /** Otherwise there are no shares. */
  hasLabels: boolean;
  /** How the file was read, such as its format and encoding. */
  reading: string[];
  /** Throws if the labelled rows could not be written there, so that no model's work is wasted. */
  checkOutput(output: Output): Promise<void>;
  /** Gives the file's rows with their labels. It stores nothing but the answers, in the cache. */
  run(work: Work): Promise<Labelled>;
}

/** Reads the file and checks all that needs no model. If anything is wrong, it throws an `InputError`. */
export async function checkLabelling(request: LabellingRequest, host: Host): Promise<CheckedLabelling> {
  const { input, useCache } = request;
  const store = host.storeOf(input.file);
  const { plans, diagnostics } = await host.runDatasetJob('planLabelling', request);
  const [plan] = plans;
  const labelling = plan.prompt.dataFile;
  const embeddingRevision = plan.frozen?.embeddingRevision;
  return {
    warnings: diagnostics,
    inputs: [...plan.inputs, ...plan.named],
    hasLabels: plan.prompt.labels.length > 0,
    reading: plan.table.reading,
    checkOutput: (output) => checkTableOutput(output, savedSheetOf(plan)),
    mayBePaid: mayBePaid(plan),
    estimate: (work) =>
      estimatePlans(askedFor(plan), { file: input.file, labelling, useCache, embeddingRevision }, host, work),
    run: (work) =>
      withServices({ host, store, usesEngine: needsEngine(plan), work, embeddingRevision }, (all) =>
        withoutReplacedAnswers({ store, input, labelling, useCache }, all, (services) =>
          labelAll(plan, services, { ...work, useCache }),
        ),
      ),
  };
}
