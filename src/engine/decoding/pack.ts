import { branchOf, type TokenNode } from './tokenTree';

// Every run of tokens gathers as many keys as the pack's longest branch. This bounds that, in keys.
const mostGatheredKeys = 12_288;

/** The tokens of one call of the graph, from any number of sequences. */
export class Pack {
  readonly nodes: TokenNode[] = [];
  /** The nodes whose next-token distribution is wanted. */
  readonly reads: TokenNode[] = [];
  readonly indexOf = new Map<TokenNode, number>();
  private runs = 0;
  private longestBranch = 0;
  private refused = false;

  constructor(private readonly size: number) {}

  get isFull(): boolean {
    return this.refused || this.nodes.length >= this.size;
  }

  /** Adds what is still to compute on the way to `leaf`, as far as it fits. Says whether `leaf` will be read. */
  add(leaf: TokenNode): boolean {
    if (this.reads.includes(leaf)) return true;
    if (this.isFull) return false;
    const branch = branchOf(leaf);
    const longest = Math.max(this.longestBranch, branch.length);
    this.refused = this.runs > 0 && (this.runs + 1) * longest > mostGatheredKeys;
    if (this.refused) return false;
    this.longestBranch = longest;
    this.runs++;
    for (const node of branch) {
      // Distributions are not stored, so the leaf is computed even if its keys are.
      if (this.indexOf.has(node) || (node.slot !== undefined && node !== leaf)) continue;
      if (this.nodes.length === this.size) return false;
      this.indexOf.set(node, this.nodes.push(node) - 1);
    }
    this.reads.push(leaf);
    return true;
  }
}
