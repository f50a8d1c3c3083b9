import { inGroups } from '../../counting';
import type { LabelledRow } from '../../data/dataset';
import { hash } from '../../data/hash';
import { textOf } from '../../data/text';
import { RunError } from '../../diagnostics';
import { count } from '../../format';
import type { Embedder } from '../../models/ports';
import type { BoundPrompt } from '../../prompt/boundPrompt';
import { rowOf, zeros } from '../../readout/matrix';
import {
  featuresIn,
  readoutVersion,
  type FittedReadouts,
  type FittingRequest,
  type RowFeatures,
} from '../../readout/readout';
import { taskFor } from '../../tasks/kinds/taskFor';
import type { Work } from '../../work';
import { timeLeftEstimator } from '../answerAll';
import { rowsLeftUnanswered } from '../asking/unanswered';
import type { AskOptions } from '../predictor';
import type { PredictorServices } from '../services';
import type { FeatureSource, Seen } from './features';
import type { Teaching } from './planLessons';

const rowsAtOnce = 1000;

export interface Taught {
  readouts: FittedReadouts;
  id: string;
  /** The training rows that gave features. */
  rows: number;
  warnings: string[];
}

export interface Classroom {
  teaching: Teaching;
  prompt: BoundPrompt;
  source: FeatureSource;
  embedder: Embedder;
}

/** Gets the training rows' features, and the readouts that they give. With nothing changed, both come from the cache. */
export async function teach(
  classroom: Classroom,
  services: PredictorServices,
  options: AskOptions,
): Promise<Taught> {
  const { teaching, prompt, source, embedder } = classroom;
  const seen = await seeAll(teaching.rows, source, options);
  const kept = [...teaching.rows.keys()].filter((i) => !('failure' in seen[i]!.features));
  const failure = seen.flatMap(({ features }) => ('failure' in features ? features.failure : []))[0];
  const places = new Map(kept.map((row, place) => [row, place]));
  const folds = teaching.folds?.training.map((rows) => rows.flatMap((row) => places.get(row) ?? [])) ?? [];
  const lost = `${count(seen.length - kept.length)} of ${count(seen.length, 'training row')} failed`;
  if (2 * kept.length < seen.length || folds.some(({ length }) => length === 0))
    throw new RunError(`${lost}, which leaves too few to learn from. The first failure was: ${failure!}`);

  const choices = taskFor(prompt).choices()!;
  const texts = kept.map((i) => textOf(teaching.rows[i]!, prompt.textColumns, '\n'));
  const ofModel = kept.map((i) => seen[i]!.features as RowFeatures);
  const problem = {
    gold: kept.map((i) => choices.picksIn(teaching.rows[i]!.gold)),
    sizes: choices.sizes,
    groups: kept.map((i) => teaching.groups[i]!),
    folds,
  };
  const rowKeys = kept.map((row, i) =>
    hash(texts[i]!, JSON.stringify([seen[row]!.messages, [...(ofModel[i]!.words ?? [])]])),
  );
  const id = hash(readoutVersion, embedder.revision, JSON.stringify([source.base, problem, rowKeys]));
  const fit = async () => {
    const embeddings = await embedder.embed(texts, options);
    const all = ofModel.map((features, i) => ({ ...features, embedding: embeddings[i]! }));
    return services.fitReadouts(id, { ...problem, features: asMatrices(all) }, options);
  };
  return {
    readouts: (options.useCache ? await services.readReadouts(id) : undefined) ?? (await fit()),
    id,
    rows: kept.length,
    warnings:
      failure === undefined
        ? []
        : [`${lost}, and the readout did not learn from them. The first failure was: ${failure}`],
  };
}

/** In the order of `rows`. */
async function seeAll(
  rows: LabelledRow[],
  source: FeatureSource,
  { signal, onActivity }: Work,
): Promise<Seen<LabelledRow>[]> {
  const seen = new Map<LabelledRow, Seen<LabelledRow>>();
  const timeLeft = timeLeftEstimator();
  for (const some of inGroups(rows, rowsAtOnce)) {
    for await (const results of source.see(some, true)) {
      for (const one of results) seen.set(one.row, one);
      if (!source.base || results.length === 0) continue;
      const [done, total] = [seen.size, rows.length];
      const left = timeLeft(results[0]!.cached ? 0 : results.length, total - done);
      onActivity({
        title: `Reading ${count(done)} of ${count(total, 'training row')}${left}`,
        step: { code: 'trainingRows' },
        share: done / total,
      });
    }
    // Cached rows never wait for anything, so this is when a cancel gets its turn.
    await new Promise((resolve) => setTimeout(resolve));
    signal.throwIfAborted();
  }
  if (seen.size < rows.length) throw rowsLeftUnanswered();
  return rows.map((row) => seen.get(row)!);
}

function asMatrices(rows: RowFeatures[]): FittingRequest['features'] {
  const matrices = featuresIn(rows[0]!).map(([name, { length }]) => {
    const matrix = zeros(rows.length, length);
    rows.forEach((features, row) => rowOf(matrix, row).set(features[name]!));
    return [name, matrix] as const;
  });
  return Object.fromEntries(matrices);
}
