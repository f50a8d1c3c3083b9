import type { FoundRow } from '../core/authoring/findRow';
import type { Preview, Trial } from '../core/authoring/page';
import { previewOf, tryRow } from '../core/authoring/preview';
import type { TokenCounter } from '../core/authoring/tokens';
import type { PromptInput } from '../core/plans/plan';
import { withNearest } from '../core/predictors/asking/nearest';
import { messagesFor } from '../core/prompt/boundPrompt';
import type { Services } from '../core/runner/services';
import type { Message } from '../core/template/messages';
import type { Work } from '../core/work';
import type { Host } from './host';
import { needsEngine, withServices } from './withServices';

export interface RowRequest {
  input: PromptInput;
  /** In the prompt's first dataset, counted from 1. */
  number: number;
}

/** The messages that a row is sent. `withProgress` is called only if nearest examples must be found, which runs a model. */
export async function renderRow(
  request: RowRequest,
  host: Host,
  withProgress: <T>(job: (work: Work) => Promise<T>) => Promise<T>,
): Promise<Message[]> {
  const { prompt, rows } = await host.runDatasetJob('findRowsOfRequest', request);
  if (prompt.examples?.settings.pick !== 'nearest') return messagesFor(prompt, rows);
  const findNearest = nearestFinder(request.input.file, host);
  return messagesFor(await withProgress((work) => withNearest(prompt, rows, { findNearest }, work)), rows);
}

/** The same messages, with their tokens and where each part comes from. */
export async function previewRow(
  found: FoundRow,
  { countTokens, ...finder }: Pick<Services, 'findNearest'> & { countTokens: TokenCounter },
  work: Work,
): Promise<Preview> {
  const prompt = await withNearest(found.prompt, [...found.typicalRows, ...found.asked], finder, work);
  return previewOf({ ...found, prompt }, countTokens);
}

/** Asks the model about one row, through the cache. It stores no run. */
export function answerRow(found: FoundRow, host: Host, work: Work): Promise<Trial> {
  const store = host.storeOf(found.prompt.file);
  return withServices({ host, store, usesEngine: needsEngine(found.asking!), work }, (services) =>
    tryRow(found, services, { ...work, useCache: true }),
  );
}

/** The search has a process of its own, so it does not wait for the engine. */
export function nearestFinder(promptFile: string, host: Host): Services['findNearest'] {
  return (request, work) =>
    withServices({ host, store: host.storeOf(promptFile), usesEngine: false, work }, (services) =>
      services.findNearest(request, work),
    );
}
