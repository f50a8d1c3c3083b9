import type { Row } from '../data/dataset';
import type { ModelIdentity } from '../models/identity';
import type { Plan } from '../plans/plan';
import type { AskOptions } from '../predictors/predictor';
import type { BoundPrompt } from '../prompt/boundPrompt';
import { evaluateUnstored } from '../runner/evaluate';
import type { Services } from '../runner/services';
import type { Reading } from '../tasks/task';
import { goldSampleOf, textHashOf, type GoldSample } from './goldSample';
import {
  hasOtherSources,
  lastMeasured,
  measurementOf,
  type ClassifierKey,
  type Measurement,
} from './measured';
import { sharesOf, type Shares } from './shares';

// What gold says about a file's new labels: how often they are right, and what the true shares are.

export interface Evidence {
  /** Empty if it never was. */
  measured: Measurement[];
  /** If they were asked for. */
  shares?: Shares;
}

/** A frozen file holds its evidence. A prompt's is in the store, and in its own labelled rows. */
export interface EvidencePlan {
  measured: Measurement[] | ClassifierKey;
  sample?: GoldSample | { plans: Plan[]; fittedTexts: string[] };
}

export async function evidenceOn<R extends Row & { hasText: boolean }>(
  { measured: source, sample, prompt, rows }: EvidencePlan & { prompt: BoundPrompt; rows: R[] },
  { model, readingOf }: { model: ModelIdentity; readingOf: (row: R) => Reading },
  services: Services,
  options: AskOptions,
): Promise<Evidence> {
  const measured = Array.isArray(source)
    ? source
    : lastMeasured(source, model, await services.listRuns()).map((run) => ({
        ...measurementOf(run),
        isStale: hasOtherSources(source, run),
      }));
  if (!sample) return { measured };

  const onActivity: AskOptions['onActivity'] = ({ title, step }) =>
    options.onActivity({ title: `Checking the labelled rows: ${title}`, step, isCalibrating: true });
  const runs = [];
  for (const plan of 'plans' in sample ? sample.plans : [])
    runs.push(await evaluateUnstored(plan, services, { ...options, onActivity }));
  const fitted = new Set(sample.fittedTexts);
  const predictions = rows
    .filter(({ hasText }) => hasText)
    .map((row) => ({
      predicted: readingOf(row).guess ?? readingOf(row).predicted,
      wasFittedOn: fitted.size > 0 && fitted.has(textHashOf(row, prompt.textColumns)),
    }));
  const gold = 'plans' in sample ? goldSampleOf(runs, sample.fittedTexts) : sample;
  return { measured, shares: sharesOf(prompt, predictions, gold) };
}
