import type { DecoderSpec } from '../checkpoint/decoderSpec';
import type { Graph, Value } from '../runtime/onnxGraph';
import type { AttentionInputs, DeviceParts } from './parts';

export function cpuParts(graph: Graph, spec: DecoderSpec): DeviceParts {
  return {
    embeddings: () => graph.input('embeddings', 'float32', [1, 'tokens', spec.hidden]),
    attend: (layer, inputs) => attend(graph, spec, layer, inputs),
    states: (all) => all,
    logProbabilities: (logits) => graph.op('LogSoftmax', [logits], { axis: -1 }),
  };
}

/** One of the two sets of keys that a token attends to, with what is needed to weigh it against the other. */
interface Part {
  result: Value;
  topScore: Value;
  topProbability: Value;
}

/**
 * A token attends to the trunk, which all rows share and which is read in place, and to its own branch. For the
 * branch, tokens are grouped in tiles, and each tile gathers the keys on its own path, in order. So every sum runs
 * over the same numbers in the same order whatever else is in the pack, and gives the same result to the bit.
 * `decoding/packLayout.ts` makes the indices and masks.
 */
function attend(graph: Graph, spec: DecoderSpec, layer: number, inputs: AttentionInputs): Value {
  const { keyValueHeads, headSize } = spec;
  const group = spec.heads / keyValueHeads;
  const mask = spec.layers[layer]!.windowed ? 'WindowMask' : 'Mask';
  const queries = graph.op(
    'Transpose',
    [graph.reshape(inputs.queries, -1, keyValueHeads, group * headSize)],
    {
      perm: [1, 0, 2],
    },
  );

  // Keys and values are [tiles, heads, keys, width], but the trunk's are [keys, heads, width], so that it can grow.
  const multiply = (a: Value, b: Value, isKeys: boolean, isTrunk: boolean) => {
    const attributes = { transB: Number(isKeys), transBatchB: Number(isTrunk) };
    return graph.op('ms.FusedMatMul', [a, b], attributes);
  };
  const part = (q: Value, k: Value, v: Value, bias: Value, isTrunk: boolean): Part => {
    const scores = graph.op('Add', [multiply(q, k, true, isTrunk), bias]);
    const probabilities = graph.op('Softmax', [scores], { axis: -1 });
    return {
      result: multiply(probabilities, v, false, isTrunk),
      topScore: graph.op('ReduceMax', [scores, graph.integers(-1)]),
      topProbability: graph.op('ReduceMax', [probabilities, graph.integers(-1)]),
    };
  };

  const trunkOf = (name: string) =>
    graph.input(`trunk${name}${layer}`, 'float32', ['trunk', keyValueHeads, headSize]);
  const trunk = part(
    graph.reshape(queries, keyValueHeads, -1, headSize),
    trunkOf('Keys'),
    trunkOf('Values'),
    graph.input(`trunk${mask}`, 'float32', ['queries', 'trunk']),
    true,
  );

  const [keys, values] = gatherBranches(graph, spec, layer, inputs);
  const tiled = graph.op('Gather', [
    graph.reshape(inputs.queries, -1, group * headSize),
    graph.input('tileQueries', 'int32', ['tiles', keyValueHeads, 'tile']),
  ]);
  const tiles = part(
    graph.reshape(tiled, 0, keyValueHeads, -1, headSize),
    keys,
    values,
    graph.input(`branch${mask}`, 'float32', ['tiles', 1, 'tileRows', 'branch']),
    false,
  );
  const untile = (value: Value, width: number) => {
    const places = graph.input('tokenPlaces', 'int32', [keyValueHeads, 'tokens']);
    const byToken = graph.op('Gather', [graph.reshape(value, -1, group * width), places]);
    return graph.reshape(byToken, keyValueHeads, -1, width);
  };
  const branch = {
    result: untile(tiles.result, headSize),
    topScore: untile(tiles.topScore, 1),
    topProbability: untile(tiles.topProbability, 1),
  };

  const merged = graph.reshape(merge(graph, [trunk, branch]), keyValueHeads, -1, group * headSize);
  return graph.reshape(graph.op('Transpose', [merged], { perm: [1, 0, 2] }), 1, -1, spec.heads * headSize);
}

/**
 * Each tile's keys and values, from a store whose last slots are for the pack's own. Filling those in a copy would take
 * a fifth of a step of generation, so `decoding/feeds.ts` binds the outputs to those very slots, and the graph only has
 * to write them before it reads.
 */
function gatherBranches(
  graph: Graph,
  { keyValueHeads, headSize }: DecoderSpec,
  layer: number,
  inputs: AttentionInputs,
): [keys: Value, values: Value] {
  const keys = graph.output(`keys${layer}`, inputs.keys);
  const values = graph.output(`values${layer}`, inputs.values);
  const sources = graph.input('branchSources', 'int64', ['tiles', keyValueHeads, 'branch']);
  const stored = (name: string) => graph.input(`stored${name}${layer}`, 'float32', ['stored', headSize]);
  const zeroOnceWritten = graph.op('Sub', [graph.op('Size', [keys]), graph.op('Size', [values])]);
  const ready = graph.op('Add', [sources, zeroOnceWritten]);
  return [graph.op('Gather', [stored('Keys'), ready]), graph.op('Gather', [stored('Values'), ready])];
}

/** What one softmax over both parts would give. A part's sum of exponentials is exp(top score) / top probability. */
function merge(graph: Graph, parts: [Part, Part]): Value {
  const both = (key: keyof Part) => graph.op('Concat', [parts[0][key], parts[1][key]], { axis: -1 });
  const sums = graph.op('Div', [
    graph.op('Softmax', [both('topScore')], { axis: -1 }),
    both('topProbability'),
  ]);
  const [first, second] = [0, 1].map((i) =>
    graph.op('Slice', [sums, graph.integers(i), graph.integers(i + 1), graph.integers(-1)]),
  ) as [Value, Value];
  const total = graph.op('Add', [first, second]);
  const weighted = (result: Value, sum: Value) => graph.op('Mul', [result, graph.op('Div', [sum, total])]);
  return graph.op('Add', [weighted(parts[0].result, first), weighted(parts[1].result, second)]);
}
