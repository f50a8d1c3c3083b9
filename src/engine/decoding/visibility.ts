import { sharedLength } from '../text/sharedLength';
import { branchOf, type TokenNode } from './tokenTree';

/** The queries that see a key are those whose rank is from `first` to `last`. */
interface Viewers {
  first: number;
  last: number;
  position: number;
}

/**
 * Says which keys each of a pack's tokens attends to, in two numbers for a key and one for a token. Tokens are ranked
 * in the order of a walk through their tree, so all that follow a key are next to each other.
 */
export function visibility<Key>(
  nodes: readonly TokenNode[],
  keyInTrunk: (position: number) => Key,
  keyOf: (node: TokenNode) => Key,
): { ranks: Map<TokenNode, number>; viewers: Map<Key, Viewers> } {
  const walk = nodes
    .map((node) => {
      const branch = branchOf(node);
      return { node, branch, path: [node.trunk, Number(node.long), ...branch.map(({ token }) => token)] };
    })
    .sort(({ path: a }, { path: b }) => {
      const shared = sharedLength(a, b);
      return (a[shared] ?? -1) - (b[shared] ?? -1);
    });
  const viewers = new Map<Key, Viewers>();
  let inTrunk = 0;
  walk.forEach(({ node, branch }, rank) => {
    for (; inTrunk < node.trunk; inTrunk++)
      viewers.set(keyInTrunk(inTrunk), { first: rank, last: walk.length - 1, position: inTrunk });
    for (const earlier of branch) {
      const key = keyOf(earlier);
      viewers.set(key, { first: viewers.get(key)?.first ?? rank, last: rank, position: earlier.position });
    }
  });
  return { ranks: new Map(walk.map(({ node }, rank) => [node, rank])), viewers };
}
