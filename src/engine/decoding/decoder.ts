import { Tensor, type InferenceSession } from 'onnxruntime-node';
import type { DecoderSpec } from '../checkpoint/decoderSpec';
import { ropeTables } from '../checkpoint/rope';
import { readMatrix, rowsOf, type Matrix } from '../checkpoint/tensorSource';
import { KeyValueStore } from './keyValueStore';
import { Pack } from './pack';
import { int64s, layOut } from './packLayout';
import { branchOf, sharedLength, TokenNode } from './tokenTree';

/** The beginning that a run's prompts share. */
export interface Trunk {
  tokens: readonly number[];
  long: boolean;
}

/** A loaded decoder graph, and the keys and values of the last trunk, which outlive a run. */
export class Decoder {
  /** Every token computed since loading. */
  computedTokens = 0;
  private readonly trunkStore: KeyValueStore;
  private stored: Trunk = { tokens: [], long: false };

  constructor(
    readonly spec: DecoderSpec,
    private readonly session: InferenceSession,
    private readonly embeddings: Matrix,
    readonly packSize: number,
  ) {
    this.trunkStore = new KeyValueStore(spec);
  }

  /** Whether a sequence of this many tokens uses longrope's long frequencies. */
  isLong(length: number): boolean {
    return this.spec.ropes.some(({ long }) => long && length > long.after);
  }

  /**
   * Computes the trunk from its first difference to the stored one, and yields the share done after each chunk.
   * Chunks end at fixed positions, so a token's keys are the same wherever the work began.
   */
  async *computeTrunk({ tokens, long }: Trunk): AsyncGenerator<number> {
    const kept = long === this.stored.long ? sharedLength(tokens, this.stored.tokens) : 0;
    this.trunkStore.reserve(tokens.length, kept === tokens.length ? this.stored.tokens.length : kept);
    for (let done = kept; done < tokens.length;) {
      const start = done - (done % this.packSize);
      const end = Math.min(tokens.length, start + this.packSize);
      const leaf = TokenNode.fork(start, long).descend(tokens.slice(start, end));
      for (const node of branchOf(leaf)) if (node.position < done) node.slot = node.position;
      const pack = new Pack(this.packSize);
      pack.add(leaf);
      this.stored = { tokens: tokens.slice(0, done), long };
      await this.run(pack, start, this.trunkStore, (node) => node.position);
      this.stored = { tokens: tokens.slice(0, (done = end)), long };
      yield (done - kept) / (tokens.length - kept);
    }
  }

  /** Computes a pack into `store`, and returns the next token's log-probabilities after each of its reads. */
  async run(
    pack: Pack,
    trunkLength: number,
    store: KeyValueStore,
    slotFor: (node: TokenNode) => number,
  ): Promise<Float32Array[]> {
    const { spec } = this;
    const outputs = await this.session.run(this.feedsFor(pack, trunkLength, store));
    const floats = (name: string) => outputs[name]!.data as Float32Array;
    const keysAndValues = spec.layers.flatMap((_, layer) => [
      floats(`keys${layer}`),
      floats(`values${layer}`),
    ]);
    pack.nodes.forEach((node, i) => {
      if (node.slot === undefined) store.write((node.slot = slotFor(node)), keysAndValues, i);
    });
    this.computedTokens += pack.nodes.length;
    const all = floats('logProbabilities');
    return pack.reads.map((_, i) => all.subarray(i * spec.vocabulary, (i + 1) * spec.vocabulary));
  }

  release(): Promise<void> {
    return this.session.release();
  }

  private feedsFor(pack: Pack, trunkLength: number, store: KeyValueStore): Record<string, Tensor> {
    const { spec } = this;
    // A lone token is computed twice, since a product with one row sums in another order. And no input may be empty.
    const tokens = pack.nodes.length > 1 ? pack.nodes : [...pack.nodes, ...pack.nodes];
    const trunkSlots = Math.max(1, trunkLength);
    const reads = pack.reads.length ? pack.reads.map((node) => pack.indexOf.get(node)!) : [0];
    const { feeds, firstSlot, endSlot } = layOut(pack, tokens, spec, trunkSlots);

    const embeddings = new Float32Array(tokens.length * spec.hidden);
    tokens.forEach(({ token }, i) => {
      embeddings.set(readMatrix(rowsOf(this.embeddings, token, 1)), i * spec.hidden);
    });
    feeds.embeddings = new Tensor('float32', embeddings, [1, tokens.length, spec.hidden]);
    feeds.read = new Tensor('int32', Int32Array.from(reads));
    feeds.ropeRows = new Tensor('int64', int64s(tokens.map((_, i) => i)), [1, tokens.length]);
    spec.ropes.forEach((rope, i) => {
      const { cos, sin, pairs } = ropeTables(rope, tokens);
      feeds[`cos${i}`] = new Tensor('float32', cos, [tokens.length, pairs]);
      feeds[`sin${i}`] = new Tensor('float32', sin, [tokens.length, pairs]);
    });

    const feedStore = (prefix: string, arrays: Float32Array[], dims: number[]) => {
      arrays.forEach((array, i) => {
        feeds[`${prefix}${i % 2 ? 'Values' : 'Keys'}${i >> 1}`] = new Tensor('float32', array, dims);
      });
    };
    const { keyValueHeads, headSize } = spec;
    feedStore('trunk', this.trunkStore.view(0, trunkSlots), [trunkSlots, keyValueHeads, headSize]);
    feedStore('stored', store.view(firstSlot, endSlot), [(endSlot - firstSlot) * keyValueHeads, headSize]);
    return feeds;
  }
}
