import { Tensor } from 'onnxruntime-node';
import type { DecoderSpec } from '../checkpoint/decoderSpec';
import { readMatrix, rowsOf, type Matrix } from '../checkpoint/tensorSource';
import { ropeFeeds, type Feeds } from '../runtime/tensors';
import type { KeyValueStore } from './keyValueStore';
import type { Pack } from './pack';
import { layOut } from './packLayout';

/** A decoder graph's inputs for a pack, all but the trunk's keys and values. */
export function packFeeds(
  pack: Pack,
  spec: DecoderSpec,
  table: Matrix,
  trunkLength: number,
  store: KeyValueStore,
): Feeds {
  // A lone token is computed twice, since a product with one row sums in another order. And no input may be empty.
  const tokens = pack.nodes.length > 1 ? pack.nodes : [...pack.nodes, ...pack.nodes];
  const reads = pack.reads.length ? pack.reads.map((node) => pack.indexOf.get(node)!) : [0];
  const { feeds, firstSlot, endSlot } = layOut(pack, tokens, spec, Math.max(1, trunkLength));
  const embeddings = new Float32Array(tokens.length * spec.hidden);
  tokens.forEach(({ token }, i) => readMatrix(rowsOf(table, token, 1), embeddings.subarray(i * spec.hidden)));
  if (spec.embeddingScale !== 1)
    embeddings.forEach((value, i) => (embeddings[i] = value * spec.embeddingScale));
  return {
    ...feeds,
    ...ropeFeeds(spec.ropes, tokens),
    ...storeFeeds('stored', store.view(firstSlot, endSlot), [
      (endSlot - firstSlot) * spec.keyValueHeads,
      spec.headSize,
    ]),
    embeddings: new Tensor('float32', embeddings, [1, tokens.length, spec.hidden]),
    read: new Tensor('int32', Int32Array.from(reads)),
  };
}

export function trunkFeeds(spec: DecoderSpec, trunkLength: number, store: KeyValueStore): Feeds {
  const slots = Math.max(1, trunkLength);
  return storeFeeds('trunk', store.view(0, slots), [slots, spec.keyValueHeads, spec.headSize]);
}

function storeFeeds(prefix: string, arrays: Float32Array[], dims: number[]): Feeds {
  const nameOf = (i: number) => `${prefix}${i % 2 ? 'Values' : 'Keys'}${i >> 1}`;
  return Object.fromEntries(arrays.map((array, i) => [nameOf(i), new Tensor('float32', array, dims)]));
}
