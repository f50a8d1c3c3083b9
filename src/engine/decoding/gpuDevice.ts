import { Tensor, type InferenceSession } from 'onnxruntime-node';
import type { DecoderSpec } from '../checkpoint/decoderSpec';
import { CheckpointError } from '../checkpointError';
import type { FloatType } from '../runtime/onnxGraph';
import { runGraphFor } from '../runtime/session';
import { distributionsIn, ropeFeeds, type Feeds } from '../runtime/tensors';
import type { DeviceOptions } from './cpuDevice';
import type { Device, PackRequest } from './device';
import { embeddingsFeed } from './feeds';
import { firstStores, GpuStore, storeNames, type Column } from './gpuStore';
import type { Pack } from './pack';
import { visibility } from './visibility';

// The largest buffer that every WebGPU adapter can bind.
const bufferBytes = 2 ** 27;
// The fast kernels take rows four at a time.
const rowsAtOnce = 4;

/** Feeds `graph/gpuParts.ts`. Keys and values go from one call to the next without leaving the device. */
export class GpuDevice implements Device {
  // Every token attends to every key that is kept, so few are.
  readonly mostRunningTokens = 4096;
  readonly mostIdleTokens = 512;
  readonly trunk: GpuStore;
  readonly branches: GpuStore;
  private stores: Feeds | undefined;

  constructor(
    private readonly spec: DecoderSpec,
    private readonly session: InferenceSession,
    private readonly options: DeviceOptions & { floatType: FloatType },
  ) {
    this.trunk = new GpuStore(options.openings);
    this.branches = new GpuStore(options.openings);
  }

  /** Attention has a score for each head, token and key, so packs shrink as the prompt grows. */
  packSize(trunkLength: number): number {
    const { packSize = 512 } = this.options;
    const keys =
      Math.max(trunkLength, this.trunk.columns.size) + this.branches.columns.size + packSize + 2 * rowsAtOnce;
    const fitting = bufferBytes / (4 * this.spec.heads * keys);
    return Math.min(packSize, rowsAtOnce * Math.max(1, Math.floor(fitting / rowsAtOnce)));
  }

  async run(pack: Pack, request: PackRequest) {
    const { spec, options } = this;
    const earlier = (this.stores ??= await firstStores(spec, options.openings, options.floatType));
    const openings = Array.from({ length: options.openings.size + 1 }, (_, index) => ({ index }));
    const kept = padded([...openings, ...this.trunk.columns.values(), ...this.branches.columns.values()]);
    const own = pack.nodes.map((_, i): Column => ({ index: kept.length + i }));
    const wanted =
      request.wanted?.length === 0 ? [0] : (request.wanted ?? [...Array(spec.vocabulary).keys()]);

    const outputs = await runGraphFor(this.session, {
      ...Object.fromEntries(Object.entries(earlier).map(([name, store]) => [`earlier ${name}`, store])),
      ...this.tokenFeeds(pack, request),
      ...this.maskFeeds(pack, request, kept, own),
      kept: indices(kept.map(({ index }) => index)),
      wanted: indices(wanted),
    });
    this.stores = Object.fromEntries(storeNames(spec).map((name) => [name, outputs[name]!]));
    for (const store of Object.values(earlier)) store.dispose();
    // From the end, so that a column that was repeated as padding keeps its first place.
    for (let index = kept.length - 1; index >= 0; index--) kept[index]!.index = index;
    pack.nodes.forEach((node, i) => {
      if (node.slot === undefined)
        this[request.store].columns.set((node.slot = request.slotFor(node)), own[i]!);
    });

    const output = (name: string) => outputs[name]!.data as Float32Array;
    return {
      output,
      distributions: this.distributionsOf(output('logProbabilities'), wanted, pack.reads.length),
    };
  }

  private tokenFeeds({ nodes, reads, indexOf }: Pack, { keepsStates }: PackRequest): Feeds {
    const tokens = padded(nodes);
    const distinct = [...new Set(tokens.map(({ token }) => token))];
    return {
      ...ropeFeeds(this.spec.ropes, tokens),
      embeddings: embeddingsFeed(this.spec, this.options.embeddings, distinct),
      embeddingRows: indices(tokens.map(({ token }) => distinct.indexOf(token))),
      stateRows: indices(keepsStates ? [...nodes.keys()] : [0]),
      read: indices(padded(reads.length ? reads.map((node) => indexOf.get(node)!) : [0])),
    };
  }

  private maskFeeds({ nodes, indexOf }: Pack, request: PackRequest, kept: Column[], own: Column[]): Feeds {
    const { ranks, viewers } = visibility(
      nodes,
      (position) => this.trunk.columns.get(position)!,
      (node) => own[indexOf.get(node) ?? -1] ?? this[request.store].columns.get(node.slot!)!,
    );
    // Nothing sees the padding.
    const keys = [...kept, ...padded(own)].map((column, i, all) =>
      column === all[i - 1] ? undefined : viewers.get(column),
    );
    const group = this.spec.heads / this.spec.keyValueHeads;
    const queries = padded(nodes).flatMap((node) => Array.from({ length: group }, () => node));
    const column = (values: number[]) => new Tensor('float32', values, [values.length, 1]);
    return {
      queryRanks: column(queries.map((node) => ranks.get(node)!)),
      queryPositions: column(queries.map(({ position }) => position)),
      firstRanks: new Tensor(
        'float32',
        keys.map((key) => key?.first ?? 0),
      ),
      lastRanks: new Tensor(
        'float32',
        keys.map((key) => key?.last ?? -1),
      ),
      keyPositions: new Tensor(
        'float32',
        keys.map((key) => key?.position ?? 0),
      ),
    };
  }

  private distributionsOf(values: Float32Array, wanted: readonly number[], count: number): Float32Array[] {
    if (this.options.floatType === 'float16' && values.some(Number.isNaN))
      throw new CheckpointError(
        "Its activations grow too large for the GPU's fp16. Set model.device to cpu, or model.weights to float32.",
      );
    return distributionsIn(values, wanted.length, count).map((row) => {
      const distribution = new Float32Array(this.spec.vocabulary);
      wanted.forEach((token, i) => (distribution[token] = row[i]!));
      return distribution;
    });
  }
}

const indices = (values: readonly number[]) => new Tensor('int32', values);

/** Repeats the last. */
function padded<T>(rows: readonly T[]): T[] {
  return Array.from(
    { length: Math.ceil(rows.length / rowsAtOnce) * rowsAtOnce },
    (_, i) => rows[i] ?? rows.at(-1)!,
  );
}
