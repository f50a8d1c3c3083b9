import { Tensor } from 'onnxruntime-node';
import type { DecoderSpec } from '../checkpoint/decoderSpec';
import { Graph, type FloatType } from '../runtime/onnxGraph';
import { openSession } from '../runtime/session';
import type { Feeds } from '../runtime/tensors';
import type { TokenStore } from './device';
import type { Openings } from './openings';

/** Where one token's keys and values are in the device's tensors. It moves with every call of the graph. */
export interface Column {
  index: number;
}

/** The device's tensors always begin with the openings, so a slot that takes one is a copy of that column. */
export class GpuStore implements TokenStore {
  readonly columns = new Map<number, Column>();

  constructor(private readonly openings: Openings) {}

  reserve(_: number, kept: number): void {
    for (const slot of this.columns.keys()) if (slot >= kept) this.free(slot);
  }

  open(slot: number, token: number): void {
    this.columns.set(slot, { index: [...this.openings.keys()].indexOf(token) });
  }

  free(slot: number): void {
    this.columns.delete(slot);
  }

  clear(): void {
    this.columns.clear();
  }
}

/** The graph's outputs that stay on the device, in the order of an opening's arrays. */
export function storeNames(spec: DecoderSpec): string[] {
  return spec.layers.flatMap((_, layer) => [`keys${layer}`, `values${layer}`]);
}

/** The keys and values to begin with: the openings, and one empty column, since a tensor cannot be empty. */
export async function firstStores(spec: DecoderSpec, openings: Openings, type: FloatType): Promise<Feeds> {
  const dims = [openings.size + 1, spec.keyValueHeads, spec.headSize];
  const graph = new Graph();
  const byToken = graph.cast(graph.input('byToken', 'float32', dims), type);
  graph.output('keys', graph.op('Transpose', [byToken], { perm: [1, 2, 0] }), type);
  graph.output('values', graph.op('Transpose', [byToken], { perm: [1, 0, 2] }), type);
  const session = await openSession(graph.encode(), 'cpu');
  const stores: Feeds = {};
  for (const [i, name] of storeNames(spec).entries()) {
    const values = new Float32Array(dims.reduce((a, b) => a * b));
    [...openings.values()].forEach((arrays, token) => values.set(arrays[i]!, token * arrays[i]!.length));
    stores[name] = (await session.run({ byToken: new Tensor('float32', values, dims) }))[
      i % 2 ? 'values' : 'keys'
    ]!;
  }
  await session.release();
  return stores;
}
