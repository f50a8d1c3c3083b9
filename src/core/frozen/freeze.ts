import type { Files } from '../data/files';
import { RunError } from '../diagnostics';
import { count } from '../format';
import { goldSampleOf } from '../labelling/goldSample';
import { hasOtherSources, lastMeasured, measurementOf } from '../labelling/measured';
import { quoteAll } from '../names';
import type { AskOptions } from '../predictors/predictor';
import { evaluateUnstored } from '../runner/evaluate';
import type { Services } from '../runner/services';
import { isFinalTest, type Run } from '../runs/run';
import type { Frozen } from './format';
import { frozenModelOf } from './models';
import type { FreezingPlan } from './planFreezing';

interface FreezingContext extends Pick<Files, 'relative'> {
  /** The file that it will be written to. */
  file: string;
  /** Assay's. */
  version: string;
  readRun: (id: string) => Promise<Run>;
}

/** Measures the prompt, which after an evaluation computes nothing, and keeps all that gave those figures. */
export async function freeze(
  { run: plan, known, fitted: fittedGold }: FreezingPlan,
  context: FreezingContext,
  services: Services,
  options: AskOptions,
): Promise<Frozen> {
  const run = await evaluateUnstored(plan, services, options);
  const { header } = run;
  const { headline, reportedModels = [], fitted = header.fitted } = run.ending!;
  if (headline.failed === headline.rows)
    throw new RunError(
      `All ${count(headline.rows, 'row')} failed, so there is nothing to freeze. Evaluate the prompt to see why.`,
    );
  if (reportedModels.length > 1)
    throw new RunError(
      `The server answered with several models (${quoteAll(reportedModels)}), so the figures describe no single model. Name one exact model, and freeze again.`,
    );

  // The test part is never evaluated here. Its figures are kept if the user has asked for them.
  const test = lastMeasured(header, header.model, await services.listRuns()).find(
    (other) =>
      isFinalTest(other.header) &&
      !hasOtherSources(header, other) &&
      other.ending!.reportedModels?.join() === run.ending!.reportedModels?.join(),
  );
  const runs = [run, ...(test ? [await context.readRun(test.header.id)] : [])];

  const readouts = header.learning && (await services.readReadouts(header.learning.id));
  if (header.learning && !readouts)
    throw new RunError('The cache was cleared while it was in use. Try again.');
  const usesEmbedding = readouts !== undefined || known.examples?.settings.pick === 'nearest';
  return {
    ...known,
    ...frozenModelOf(plan.model, run, (path) => [context.relative(path, context.file), path]),
    assay: context.version,
    measured: runs.map(measurementOf),
    fitted,
    embeddingRevision: usesEmbedding ? (await services.openEmbedder(options)).revision : undefined,
    readout: readouts && {
      trainedOn: 'trainedOn' in header.model ? header.model.trainedOn : 0,
      ...readouts.final,
    },
    goldSample: known.labels.length ? goldSampleOf(runs, fittedGold) : { rows: [], fitted: [] },
  };
}
