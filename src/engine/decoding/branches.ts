import { sharedLength } from '../text/sharedLength';
import type { Decoder, Trunk } from './decoder';
import type { PackRequest, TokenStore } from './device';
import type { Pack } from './pack';
import { branchOf, TokenNode } from './tokenTree';

/** The tree of all sequences after a run's trunk, and the memory for those of its tokens that are computed. */
export class Branches {
  private readonly store: TokenStore;
  private readonly forks = new Map<string, TokenNode>();
  private readonly freeSlots: number[] = [];
  private slotCount = 0;
  /** Computed nodes without a user, the longest unused first. */
  private readonly idle = new Set<TokenNode>();

  constructor(
    private readonly decoder: Decoder,
    private readonly trunk: Trunk,
  ) {
    this.store = decoder.device.branches;
  }

  /** Announces a sequence, so that what it shares with earlier ones is kept for it. Returns its last node.
   * At most `mostShared` of its tokens are taken from the trunk. */
  hold(tokens: readonly number[], mostShared = Infinity): TokenNode {
    const long = this.decoder.isLong(tokens.length);
    const shared =
      long === this.trunk.long
        ? Math.min(sharedLength(tokens, this.trunk.tokens), tokens.length - 1, mostShared)
        : 0;
    const key = `${shared} ${long}`;
    if (!this.forks.has(key)) this.forks.set(key, TokenNode.fork(shared, long));
    const leaf = this.forks.get(key)!.descend(tokens.slice(shared));
    for (const node of branchOf(leaf)) node.holders++;
    return leaf;
  }

  /** Starts a held sequence: none of its tokens is dropped until it is released. */
  use(leaf: TokenNode): void {
    for (const node of branchOf(leaf)) {
      node.users++;
      this.idle.delete(node);
      if (node.position > 0 || node.slot !== undefined || !this.decoder.openings.has(node.token)) continue;
      this.store.reserve(this.slotCount + 1, this.slotCount);
      this.store.open((node.slot = this.takeSlot()), node.token);
    }
  }

  release(leaf: TokenNode): void {
    for (const node of branchOf(leaf).reverse()) {
      node.users--;
      if (--node.holders === 0) {
        node.parent!.children.delete(node.token);
        this.drop(node);
      } else if (node.users === 0 && node.slot !== undefined) {
        this.idle.add(node);
      }
    }
    for (const node of this.idle) {
      if (this.idle.size <= this.decoder.device.mostIdleTokens) break;
      this.drop(node);
    }
  }

  compute(pack: Pack, asked: Pick<PackRequest, 'keepsStates' | 'wanted'>): Promise<Float32Array[]> {
    this.freeSlots.sort((a, b) => b - a);
    return this.decoder.run(pack, {
      ...asked,
      trunkLength: this.trunk.tokens.length,
      store: 'branches',
      firstUnused: this.slotCount,
      slotFor: () => this.takeSlot(),
    });
  }

  private takeSlot(): number {
    return this.freeSlots.pop() ?? this.slotCount++;
  }

  private drop(node: TokenNode): void {
    if (node.slot !== undefined) {
      this.store.free(node.slot);
      this.freeSlots.push(node.slot);
    }
    node.slot = node.states = undefined;
    this.idle.delete(node);
  }
}
