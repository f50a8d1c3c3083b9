import { sharedLength } from '../text/sharedLength';

/** A token after the trunk. Sequences that begin alike share their nodes, and so the work of computing them. */
export class TokenNode {
  readonly children = new Map<number, TokenNode>();
  /** Where its keys and values are stored, once computed. */
  slot: number | undefined;
  /** Its hidden state at each of `stateLayersOf`, if the work asks for those. It lives as long as the slot. */
  states: Float32Array[] | undefined;
  /** Sequences, running or waiting, that pass through it. */
  holders = 0;
  /** Of those, the running ones. */
  users = 0;

  private constructor(
    readonly token: number,
    readonly position: number,
    /** How many of the trunk's tokens come before its branch. */
    readonly trunk: number,
    /** Whether it is part of a sequence that uses longrope's long frequencies. */
    readonly long: boolean,
    readonly parent: TokenNode | undefined,
  ) {}

  /** No token itself: the place where branches leave the trunk. */
  static fork(trunk: number, long: boolean): TokenNode {
    return new TokenNode(-1, trunk - 1, trunk, long, undefined);
  }

  descend(tokens: readonly number[]): TokenNode {
    return tokens.reduce<TokenNode>((node, token) => {
      let child = node.children.get(token);
      if (!child) {
        child = new TokenNode(token, node.position + 1, node.trunk, node.long, node);
        node.children.set(token, child);
      }
      return child;
    }, this);
  }
}

/** The nodes from the trunk to `leaf`, in order. */
export function branchOf(leaf: TokenNode): TokenNode[] {
  const nodes: TokenNode[] = [];
  for (let node = leaf; node.parent; node = node.parent) nodes.push(node);
  return nodes.reverse();
}

// A first word that happens to be common should not join the trunk: other rows would then give another trunk.
const shortestPartialGain = 16;

/** The beginning that all prompts share, or a clearly longer one that most of them share. */
export function chooseTrunk(prompts: readonly (readonly number[])[]): number[] {
  const [first] = prompts;
  if (!first) return [];
  const ofAll = Math.min(
    ...prompts.map((prompt) => Math.min(prompt.length - 1, sharedLength(first, prompt))),
  );
  let trunk = first.slice(0, ofAll);
  let group = prompts;
  for (let length = ofAll; ;) {
    const byNext = new Map<number, (readonly number[])[]>();
    for (const prompt of group) {
      if (prompt.length > length + 1)
        byNext.set(prompt[length]!, [...(byNext.get(prompt[length]!) ?? []), prompt]);
    }
    const majority = [...byNext.values()].find((next) => next.length > prompts.length / 2);
    if (!majority) return trunk;
    const start = length;
    group = majority;
    length = Math.min(
      ...group.map((prompt) => Math.min(prompt.length - 1, sharedLength(majority[0]!, prompt))),
    );
    if (length - start >= shortestPartialGain) trunk = majority[0]!.slice(0, length);
  }
}
