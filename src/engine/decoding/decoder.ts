import type { InferenceSession } from 'onnxruntime-node';
import type { DecoderSpec } from '../checkpoint/decoderSpec';
import { stateLayersOf } from '../checkpoint/states';
import type { Matrix } from '../checkpoint/tensorSource';
import type { Uploader } from '../runtime/deviceMemory';
import { runGraph } from '../runtime/session';
import { distributionsIn, type Feeds } from '../runtime/tensors';
import { sharedLength } from '../text/sharedLength';
import { packFeeds, trunkFeeds, type PackContext } from './feeds';
import { KeyValueStore } from './keyValueStore';
import type { Openings } from './openings';
import { Pack } from './pack';
import { branchOf, TokenNode } from './tokenTree';

/** The beginning that a run's prompts share. */
export interface Trunk {
  tokens: readonly number[];
  long: boolean;
}

export interface DecoderOptions {
  embeddings: Matrix;
  openings: Openings;
  /** Tokens in one call of the graph. */
  packSize: number;
  isOnCpu: boolean;
  /** Keeps the trunk on the device. */
  upload?: Uploader;
}

/** A loaded decoder graph, and the keys and values of the last trunk, which outlive a run. */
export class Decoder {
  /** Every token computed since loading. */
  computedTokens = 0;
  private readonly trunkStore: KeyValueStore;
  private stored: Trunk = { tokens: [], long: false };
  private uploaded: { length: number; feeds: Feeds } | undefined;

  constructor(
    readonly spec: DecoderSpec,
    private readonly session: InferenceSession,
    readonly options: DecoderOptions,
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
    const { packSize, openings, upload } = this.options;
    let kept = long === this.stored.long ? sharedLength(tokens, this.stored.tokens) : 0;
    if (kept < tokens.length || this.uploaded?.length !== tokens.length) this.dropUploaded();
    this.trunkStore.reserve(tokens.length + 1, kept);
    const opening = kept === 0 ? openings.get(tokens[0] ?? -1) : undefined;
    if (opening) {
      this.trunkStore.write(0, opening, 0);
      this.stored = { tokens: tokens.slice(0, (kept = 1)), long };
    }

    for (let done = kept; done < tokens.length;) {
      const start = done - (done % packSize);
      const end = Math.min(tokens.length, start + packSize);
      const leaf = TokenNode.fork(start, long).descend(tokens.slice(start, end));
      for (const node of branchOf(leaf)) if (node.position < done) node.slot = node.position;
      const pack = new Pack(packSize);
      pack.add(leaf);
      this.stored = { tokens: tokens.slice(0, done), long };
      const context = { trunkLength: start, store: this.trunkStore, firstUnused: done };
      await this.run(pack, context, (node) => node.position);
      this.stored = { tokens: tokens.slice(0, (done = end)), long };
      yield (done - kept) / (tokens.length - kept);
    }
    if (upload && !this.uploaded) {
      this.uploaded = {
        length: tokens.length,
        feeds: await upload(trunkFeeds(this.spec, tokens.length, this.trunkStore)),
      };
    }
  }

  /** Computes a pack into its store, and returns the next token's log-probabilities after each of its reads. */
  async run(pack: Pack, context: PackContext, slotFor: (node: TokenNode) => number, keepsStates = false) {
    const { spec, options } = this;
    const { feeds, bound } = packFeeds(pack, spec, options.embeddings, context);
    const trunk = this.uploaded?.feeds ?? trunkFeeds(spec, context.trunkLength, this.trunkStore);
    const output = await runGraph(this.session, { ...feeds, ...trunk }, options.isOnCpu ? bound : {});
    const keysAndValues = spec.layers.flatMap((_, layer) => [
      output(`keys${layer}`),
      output(`values${layer}`),
    ]);
    const states = keepsStates ? stateLayersOf(spec).map((layer) => output(`states${layer}`)) : undefined;
    pack.nodes.forEach((node, i) => {
      node.states = states?.map((all) => all.slice(i * spec.hidden, (i + 1) * spec.hidden));
      if (node.slot === undefined) context.store.write((node.slot = slotFor(node)), keysAndValues, i);
    });
    this.computedTokens += pack.nodes.length;
    return distributionsIn(output('logProbabilities'), spec.vocabulary, pack.reads.length);
  }

  private dropUploaded(): void {
    for (const tensor of Object.values(this.uploaded?.feeds ?? {})) tensor.dispose();
    this.uploaded = undefined;
  }
}
