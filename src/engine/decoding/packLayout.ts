import { Tensor } from 'onnxruntime-node';
import type { DecoderSpec } from '../checkpoint/decoderSpec';
import { hiddenScore, int64s, wholeVectors, type Feeds } from '../runtime/tensors';
import type { Pack } from './pack';
import { branchOf, type TokenNode } from './tokenTree';

// A matrix product with one row takes another code path, which sums in another order.
const tileSizes = [2, 4, 8, 12, 16, 24, 32, 64, 128, 256];
// Gathering a tile's keys takes about as long as attending to them with this many queries.
const gatherCost = 24;

/** The index and mask inputs of `graph/attention.ts`, and the range of stored slots that they refer to. */
export function layOut(pack: Pack, tokens: TokenNode[], spec: DecoderSpec, trunkLength: number) {
  const { keyValueHeads } = spec;
  const group = spec.heads / keyValueHeads;
  const { tiles, tileSize } = cutIntoTiles(tokens, group);
  const branches = tiles.map((tile) => branchOf(tokens[tile.at(-1)!]!));
  const width = wholeVectors(Math.max(...branches.map(({ length }) => length)));

  const slots = branches.flat().flatMap((node) => (pack.indexOf.has(node) ? [] : [node.slot!]));
  const firstSlot = slots.reduce((a, b) => Math.min(a, b), slots[0] ?? 0);
  const endSlot = slots.reduce((a, b) => Math.max(a, b), firstSlot) + 1;

  const storedSources = new Int32Array(keyValueHeads * tiles.length * width);
  const freshSources: number[] = [];
  const freshTargets: number[] = [];
  for (let head = 0; head < keyValueHeads; head++) {
    branches.forEach((branch, tile) => {
      branch.forEach((node, place) => {
        const index = pack.indexOf.get(node);
        if (index === undefined) {
          storedSources[(head * tiles.length + tile) * width + place] =
            (node.slot! - firstSlot) * keyValueHeads + head;
        } else {
          freshSources.push(index * keyValueHeads + head);
          freshTargets.push(head, tile, place);
        }
      });
    });
  }

  const tileTokens = tiles.flatMap((tile) => Array.from({ length: tileSize }, (_, i) => tile[i] ?? tile[0]!));
  const tokenPlaces = tiles.flatMap((tile, number) => tile.map((_, i) => number * tileSize + i));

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
      tileTokens.map((index) => tokens[index]!),
      [tiles.length, tileSize * group, width],
      ({ position, trunk }) => [position + 1 - window - trunk, position + 1 - trunk],
    ),
  });

  const feeds: Feeds = {
    storedSources: new Tensor('int32', storedSources, [keyValueHeads, tiles.length, width]),
    freshSources: new Tensor('int32', Int32Array.from(freshSources)),
    freshTargets: new Tensor('int64', int64s(freshTargets), [freshSources.length, 3]),
    tileTokens: new Tensor('int32', Int32Array.from(tileTokens), [tiles.length, tileSize]),
    tokenPlaces: new Tensor('int32', Int32Array.from(tokenPlaces)),
    ...masks('Mask', Infinity),
    ...(spec.window !== null && masks('WindowMask', spec.window)),
  };
  return { feeds, firstSlot, endSlot };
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
