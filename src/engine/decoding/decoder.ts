import type { DecoderSpec } from '../checkpoint/decoderSpec';
import { stateLayersOf } from '../checkpoint/states';
import { sharedLength } from '../text/sharedLength';
import type { Device, PackRequest } from './device';
import type { Openings } from './openings';
import { Pack } from './pack';
import { branchOf, TokenNode } from './tokenTree';

/** The beginning that a run's prompts share. */
export interface Trunk {
  tokens: readonly number[];
  long: boolean;
}

/** A loaded decoder graph, and the last trunk, which outlives a run. */
export class Decoder {
  /** Every token computed since loading. */
  computedTokens = 0;
  private stored: Trunk = { tokens: [], long: false };

  constructor(
    readonly spec: DecoderSpec,
    readonly device: Device,
    readonly openings: Openings,
  ) {}

  /** Whether a sequence of this many tokens uses longrope's long frequencies. */
  isLong(length: number): boolean {
    return this.spec.ropes.some(({ long }) => long && length > long.after);
  }

  /**
   * Computes the trunk from its first difference to the stored one, and yields the share done after each chunk.
   * Chunks end at fixed positions, so a token's keys are the same wherever the work began.
   */
  async *computeTrunk({ tokens, long }: Trunk): AsyncGenerator<number> {
    const { trunk } = this.device;
    let kept = long === this.stored.long ? sharedLength(tokens, this.stored.tokens) : 0;
    if (kept === tokens.length) return;
    trunk.reserve(tokens.length + 1, kept);
    if (kept === 0 && this.openings.has(tokens[0]!)) trunk.open(kept++, tokens[0]!);
    this.stored = { tokens: tokens.slice(0, kept), long };

    const packSize = this.device.packSize(tokens.length);
    for (let done = kept; done < tokens.length;) {
      const start = done - (done % packSize);
      const end = Math.min(tokens.length, start + packSize);
      const leaf = TokenNode.fork(start, long).descend(tokens.slice(start, end));
      for (const node of branchOf(leaf)) if (node.position < done) node.slot = node.position;
      const pack = new Pack(packSize);
      pack.add(leaf);
      await this.run(pack, {
        trunkLength: start,
        store: 'trunk',
        firstUnused: done,
        slotFor: ({ position }) => position,
        keepsStates: false,
        wanted: [],
      });
      this.stored = { tokens: tokens.slice(0, (done = end)), long };
      yield (done - kept) / (tokens.length - kept);
    }
  }

  /** Computes a pack into its store, and returns the next token's log-probabilities after each of its reads. */
  async run(pack: Pack, request: PackRequest): Promise<Float32Array[]> {
    const { spec } = this;
    const { distributions, output } = await this.device.run(pack, request);
    const states = request.keepsStates
      ? stateLayersOf(spec).map((layer) => output(`states${layer}`))
      : undefined;
    pack.nodes.forEach((node, i) => {
      node.states = states?.map((all) => all.slice(i * spec.hidden, (i + 1) * spec.hidden));
    });
    this.computedTokens += pack.nodes.length;
    return distributions;
  }
}
