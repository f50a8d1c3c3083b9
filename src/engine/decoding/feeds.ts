import { Tensor } from 'onnxruntime-node';
import type { DecoderSpec } from '../checkpoint/decoderSpec';
import { readMatrix, rowsOf, type Matrix } from '../checkpoint/tensorSource';
import { ropeFeeds, type Feeds } from '../runtime/tensors';
import type { KeyValueStore } from './keyValueStore';
import type { Pack } from './pack';
import { layOut } from './packLayout';

/** Where a pack's earlier tokens are. Its own keys and values pass through the slots from `firstUnused` on. */
interface PackContext {
  trunkLength: number;
  store: KeyValueStore;
  firstUnused: number;
}

/** The CPU graph's inputs for a pack, all but the trunk's keys and values, and the outputs to bind. */
export function packFeeds(
  pack: Pack,
  spec: DecoderSpec,
  table: Matrix,
  { trunkLength, store, firstUnused }: PackContext,
): { feeds: Feeds; bound: Feeds } {
  const tokens = inPairs(pack.nodes);
  const reads = inPairs(pack.reads.length ? pack.reads.map((node) => pack.indexOf.get(node)!) : [0]);
  const endSlot = firstUnused + tokens.length;
  store.reserve(endSlot, firstUnused);
  const { feeds, firstSlot } = layOut(pack, tokens, spec, Math.max(1, trunkLength), firstUnused);
  const storedDims = [(endSlot - firstSlot) * spec.keyValueHeads, spec.headSize];
  return {
    feeds: {
      ...feeds,
      ...ropeFeeds(spec.ropes, tokens),
      ...byLayer(['storedKeys', 'storedValues'], store.view(firstSlot, endSlot), storedDims),
      embeddings: embeddingsFeed(
        spec,
        table,
        tokens.map(({ token }) => token),
      ),
      read: new Tensor('int32', Int32Array.from(reads)),
    },
    bound: byLayer(['keys', 'values'], store.view(firstUnused, endSlot), [1, tokens.length, store.width]),
  };
}

export function embeddingsFeed(spec: DecoderSpec, table: Matrix, tokens: readonly number[]): Tensor {
  const embeddings = new Float32Array(tokens.length * spec.hidden);
  tokens.forEach((token, i) => readMatrix(rowsOf(table, token, 1), embeddings.subarray(i * spec.hidden)));
  if (spec.embeddingScale !== 1)
    embeddings.forEach((value, i) => (embeddings[i] = value * spec.embeddingScale));
  return new Tensor('float32', embeddings, [1, tokens.length, spec.hidden]);
}

/** Products take rows two at a time, and sum a row that is left over in another order. So the last may be repeated. */
function inPairs<T>(rows: T[]): T[] {
  return rows.length % 2 ? [...rows, rows.at(-1)!] : rows;
}

export function trunkFeeds(spec: DecoderSpec, trunkLength: number, store: KeyValueStore): Feeds {
  const slots = Math.max(1, trunkLength);
  return byLayer(['trunkKeys', 'trunkValues'], store.view(0, slots), [
    slots,
    spec.keyValueHeads,
    spec.headSize,
  ]);
}

function byLayer(names: [keys: string, values: string], arrays: Float32Array[], dims: number[]): Feeds {
  return Object.fromEntries(
    arrays.map((array, i) => [`${names[i % 2]!}${i >> 1}`, new Tensor('float32', array, dims)]),
  );
}
