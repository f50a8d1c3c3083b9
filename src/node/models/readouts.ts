import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { count } from '../../core/format';
import {
  featuresIn,
  type FeatureName,
  type FittedReadouts,
  type FittingRequest,
} from '../../core/readout/readout';
import type { Work } from '../../core/work';
import { readReadouts } from '../store/readoutCache';
import type { ModelHost } from './checkpoint';
import { clearedMeanwhile } from './embeddings';

/** Fits in a process of its own, which gives its memory back, and stores the result under `id`. */
export async function fitAndStore(
  { features, ...request }: FittingRequest,
  { store, id }: { store: string; id: string },
  { engine }: Pick<ModelHost, 'engine'>,
  { signal, onActivity }: Work,
): Promise<FittedReadouts> {
  const title = `Learning from ${count(request.gold.length, 'row')}`;
  onActivity({ title });
  const folder = await mkdtemp(path.join(tmpdir(), 'assay-features-'));
  try {
    const featureFiles: Partial<Record<FeatureName, string>> = {};
    for (const [name, { values }] of featuresIn(features))
      await writeFile((featureFiles[name] = path.join(folder, name)), values);
    await engine.alone('fitReadouts', { ...request, store, id, featureFiles }, signal, (share) =>
      onActivity({ title, share }),
    );
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
  return (await readReadouts(store, id)) ?? clearedMeanwhile();
}
