import type { DecoderSpec } from '../checkpoint/decoderSpec';
import type { Graph, Value } from '../runtime/onnxGraph';
import { hiddenScore } from '../runtime/tensors';
import type { AttentionInputs, DeviceParts } from './parts';

/** Few nodes, since each is a dispatch, and little to copy to the device or back. `decoding/gpuDevice.ts` feeds them. */
export function gpuParts(graph: Graph, spec: DecoderSpec): DeviceParts {
  const pick = (x: Value, name: string, axis: number) =>
    graph.op('Gather', [x, graph.input(name, 'int32', [name])], { axis });
  return {
    embeddings: () =>
      pick(graph.input('embeddings', 'float32', [1, 'distinct', spec.hidden]), 'embeddingRows', 1),
    attend: (layer, inputs) => attend(graph, spec, layer, inputs),
    states: (all) => pick(all, 'stateRows', 1),
    logProbabilities: (logits) => pick(gpuLogSoftmax(graph, logits), 'wanted', -1),
  };
}

/** ONNX Runtime would run its own LogSoftmax on the CPU. */
function gpuLogSoftmax(graph: Graph, logits: Value): Value {
  const along = (operator: string, x: Value) => graph.op(operator, [x, graph.integers(-1)]);
  const lowered = graph.op('Sub', [logits, along('ReduceMax', logits)]);
  return graph.op('Sub', [lowered, graph.op('Log', [along('ReduceSum', graph.op('Exp', [lowered]))])]);
}

/**
 * All keys and values stay on the device. A call takes the last call's, drops those that are not `kept`, and adds the
 * pack's own. Every token attends to all of them, through a mask. The sums are in float32 even where keys are in fp16:
 * their error would grow with the prompt, and the check against the CPU has only short ones.
 */
function attend(graph: Graph, spec: DecoderSpec, layer: number, inputs: AttentionInputs): Value {
  const { keyValueHeads, headSize } = spec;
  const group = spec.heads / keyValueHeads;
  const transposed = (x: Value, ...perm: number[]) => graph.op('Transpose', [x], { perm });

  // Keys are [heads, width, keys], and values are [heads, keys, width].
  const withEarlier = (name: 'keys' | 'values') => {
    const type = graph.floatTypeOf(inputs[name]);
    const axis = name === 'keys' ? 2 : 1;
    const shape = ([keyValueHeads, headSize] as (number | string)[]).toSpliced(axis, 0, 'earlier');
    const earlier = graph.input(`earlier ${name}${layer}`, type, shape);
    const kept = graph.op('Gather', [earlier, graph.input('kept', 'int32', ['kept'])], { axis });
    const own = transposed(
      graph.reshape(inputs[name], -1, keyValueHeads, headSize),
      ...[1, 2].toSpliced(axis, 0, 0),
    );
    const all = graph.op('Concat', [kept, own], { axis });
    graph.output(`${name}${layer}`, all, type);
    return graph.cast(all, 'float32');
  };

  const wide = graph.cast(inputs.queries, 'float32');
  const queries = transposed(graph.reshape(wide, -1, keyValueHeads, group * headSize), 1, 0, 2);
  const scores = graph.op('MatMul', [
    graph.reshape(queries, keyValueHeads, -1, headSize),
    withEarlier('keys'),
  ]);
  const masked = graph.op('Add', [scores, maskOf(graph, spec.layers[layer]!.windowed ? spec.window : null)]);
  const attended = graph.op('MatMul', [graph.op('Softmax', [masked], { axis: -1 }), withEarlier('values')]);
  const byToken = transposed(graph.reshape(attended, keyValueHeads, -1, group * headSize), 1, 0, 2);
  return graph.reshape(byToken, 1, -1, spec.heads * headSize);
}

/** [queries, keys], made on the device from a few whole numbers for each. `decoding/visibility.ts` gives them. */
function maskOf(graph: Graph, window: number | null): Value {
  return graph.shared(`mask ${String(window)}`, () => {
    const ofQueries = (name: string) => graph.input(name, 'float32', ['queries', 1]);
    const ofKeys = (name: string) => graph.input(name, 'float32', ['keys']);
    // A key is seen where no margin is negative.
    const margins = [
      graph.op('Sub', [ofQueries('queryRanks'), ofKeys('firstRanks')]),
      graph.op('Sub', [ofKeys('lastRanks'), ofQueries('queryRanks')]),
    ];
    if (window !== null) {
      const lastInWindow = graph.op('Add', [ofKeys('keyPositions'), graph.scalar(window - 1)]);
      margins.push(graph.op('Sub', [lastInWindow, ofQueries('queryPositions')]));
    }
    const shortfalls = margins.map((margin) => graph.op('Clip', [margin, graph.scalar(-1), graph.scalar(0)]));
    return graph.scale(
      shortfalls.reduce((a, b) => graph.op('Add', [a, b])),
      -hiddenScore,
    );
  });
}
