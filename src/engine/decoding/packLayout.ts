import { Tensor } from 'onnxruntime-node';
import type { DecoderSpec } from '../checkpoint/decoderSpec';
import { hiddenScore, int64s, wholeVectors, type Feeds } from '../runtime/tensors';
import type { Pack } from './pack';
import { branchOf, type TokenNode } from './tokenTree';

// A matrix product with one row takes another code path, which sums in another order.
const tileSizes = [2, 4, 8, 12, 16, 24, 32, 64, 128, 256];
// Gathering a tile's keys takes about as long as attending to them with this many queries.
const gatherCost = 24;

/**
 * The index and mask inputs of `graph/cpuParts.ts`, and the first stored slot that they refer to. The pack's own
 * tokens take the slots from `ownSlot` on.
 */
export function layOut(
  pack: Pack,
  tokens: TokenNode[],
  spec: DecoderSpec,
  trunkLength: number,
  ownSlot: number,
) {
  const { keyValueHeads } = spec;
  const group = spec.heads / keyValueHeads;
  const { tiles, tileSize } = cutIntoTiles(tokens, group);
  const branches = tiles.map((tile) => branchOf(tokens[tile.at(-1)!]!));
  const width = wholeVectors(Math.max(...branches.map(({ length }) => length)));

  const slotOf = (node: TokenNode) =>
    pack.indexOf.has(node) ? ownSlot + pack.indexOf.get(node)! : node.slot!;
  const firstSlot = branches.flat().reduce((first, node) => Math.min(first, slotOf(node)), ownSlot);

  const tileTokens = tiles.map((tile) => Array.from({ length: tileSize }, (_, i) => tile[i] ?? tile[0]!));
  const branchSources = new Array<number>(tiles.length * keyValueHeads * width).fill(0);
  const tileQueries = new Int32Array(tiles.length * keyValueHeads * tileSize);
  const tokenPlaces = new Int32Array(keyValueHeads * tokens.length);
  branches.forEach((branch, tile) => {
    const slots = branch.map((node) => slotOf(node) - firstSlot);
    for (let head = 0; head < keyValueHeads; head++) {
      const row = tile * keyValueHeads + head;
      slots.forEach((slot, i) => (branchSources[row * width + i] = slot * keyValueHeads + head));
      tileTokens[tile]!.forEach(
        (token, i) => (tileQueries[row * tileSize + i] = token * keyValueHeads + head),
      );
      tiles[tile]!.forEach((token, i) => (tokenPlaces[head * tokens.length + token] = row * tileSize + i));
    }
  });

  /** A row for each query, which shows the keys from the first to the second number that `visible` gives. */
  const mask = (nodes: TokenNode[], dims: number[], visible: (node: TokenNode) => [number, number]) => {
    const keys = dims.at(-1)!;
    const values = new Float32Array(nodes.length * group * keys).fill(hiddenScore);
    nodes.forEach((node, i) => {
      const [from, to] = visible(node);
      for (let row = i * group; row < (i + 1) * group; row++) {
        values.fill(0, row * keys + Math.max(0, from), row * keys + to);
      }
    });
    return new Tensor('float32', values, dims);
  };
  const masks = (name: string, window: number) => ({
    [`trunk${name}`]: mask(tokens, [tokens.length * group, trunkLength], ({ position, trunk }) => [
      position + 1 - window,
      trunk,
    ]),
    [`branch${name}`]: mask(
      tileTokens.flat().map((index) => tokens[index]!),
      [tiles.length, 1, tileSize * group, width],
      ({ position, trunk }) => [position + 1 - window - trunk, position + 1 - trunk],
    ),
  });

  const feeds: Feeds = {
    branchSources: new Tensor('int64', int64s(branchSources), [tiles.length, keyValueHeads, width]),

    tileQueries: new Tensor('int32', tileQueries, [tiles.length, keyValueHeads, tileSize]),
    tokenPlaces: new Tensor('int32', tokenPlaces, [keyValueHeads, tokens.length]),
    ...masks('Mask', Infinity),
    ...(spec.window !== null && masks('WindowMask', spec.window)),
  };
  return { feeds, firstSlot };
}

/** Cuts runs of consecutive tokens into tiles of one size, the size that wastes least. A tile lists token indices. */
function cutIntoTiles(tokens: TokenNode[], group: number) {
  const runs: number[][] = [];
  tokens.forEach((node, i) => {
    if (i > 0 && node.parent === tokens[i - 1]) runs.at(-1)!.push(i);
    else runs.push([i]);
  });
  const cost = (size: number) =>
    runs.reduce((count, run) => count + Math.ceil(run.length / size), 0) * (gatherCost + size * group);
  const tileSize = tileSizes.reduce((best, size) => (cost(size) < cost(best) ? size : best));
  const tiles = runs.flatMap((run) =>
    Array.from({ length: Math.ceil(run.length / tileSize) }, (_, i) =>
      run.slice(i * tileSize, (i + 1) * tileSize),
    ),
  );
  return { tiles, tileSize };
}
