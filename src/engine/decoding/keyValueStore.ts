import type { DecoderSpec } from '../checkpoint/decoderSpec';
import type { TokenStore } from './device';
import type { Openings } from './openings';

/** Keys and values of computed tokens: for each layer, a slot a token. The graph reads it in place. */
export class KeyValueStore implements TokenStore {
  /** Values in one slot of one array. */
  readonly width: number;
  /** Layer 0's keys, its values, layer 1's keys, and so on. */
  private readonly arrays: Float32Array[];

  constructor(
    spec: DecoderSpec,
    private readonly openings: Openings = new Map(),
  ) {
    this.width = spec.keyValueHeads * spec.headSize;
    this.arrays = Array.from({ length: 2 * spec.layers.length }, () => new Float32Array(this.width));
  }

  get bytesPerSlot(): number {
    return 4 * this.width * this.arrays.length;
  }

  /** Memory that is never written costs nothing, so there is no harm in reserving too much. */
  reserve(slots: number, slotsToKeep: number): void {
    this.arrays.forEach((array, i) => {
      if (array.length >= slots * this.width) return;
      this.arrays[i] = new Float32Array(2 * slots * this.width);
      this.arrays[i].set(array.subarray(0, slotsToKeep * this.width));
    });
  }

  open(slot: number, token: number): void {
    this.write(slot, this.openings.get(token)!, 0);
  }

  free(): void {
    // The slot is simply written again.
  }

  clear(): void {
    for (const i of this.arrays.keys()) this.arrays[i] = new Float32Array(this.width);
  }

  /** Copies token `token` of a pack's outputs, which are in the order of `arrays`. */
  write(slot: number, outputs: Float32Array[], token: number): void {
    const { width } = this;
    outputs.forEach((output, i) => {
      this.arrays[i]!.set(output.subarray(token * width, (token + 1) * width), slot * width);
    });
  }

  view(from: number, to: number): Float32Array[] {
    return this.arrays.map((array) => array.subarray(from * this.width, to * this.width));
  }
}
