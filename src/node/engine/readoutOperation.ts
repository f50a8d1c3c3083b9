import { readFile } from 'node:fs/promises';
import { fitReadouts } from '../../core/readout/fit';
import { featuresIn, type FittingRequest } from '../../core/readout/readout';
import { openProducts } from '../../engine/runtime/products';
import { writeReadouts } from '../store/readoutCache';
import type { Operations } from './protocol';

/** Fits readouts, and stores them. */
export async function* readoutOperation({
  store,
  id,
  featureFiles,
  ...request
}: Operations['fitReadouts']['request']) {
  const features: FittingRequest['features'] = {};
  for (const [name, file] of featuresIn(featureFiles)) {
    const bytes = await readFile(file);
    const values = new Float32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
    features[name] = { rows: request.gold.length, columns: values.length / request.gold.length, values };
  }
  writeReadouts(store, id, yield* fitReadouts({ ...request, features }, await openProducts()));
}
