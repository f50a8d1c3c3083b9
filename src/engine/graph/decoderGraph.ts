import { sum } from 'd3-array';
import type { DecoderSpec } from '../checkpoint/decoderSpec';
import { stateLayersOf } from '../checkpoint/states';
import { rowsOf, type Matrix, type TensorSource } from '../checkpoint/tensorSource';
import type { Value } from '../runtime/onnxGraph';

import { activate, applyRope } from './layers';
import { linear, withBias, type DecoderParts, type GraphParts, type Projector } from './parts';

/** Checkpoints that also see images keep their text model under a prefix. */
function named(tensors: TensorSource, name: string): string {
  return tensors.has('language_model.model.norm.weight') ? `language_model.${name}` : name;
}

/** Embeddings are read from the checkpoint a token at a time, so the table takes no memory and is never rounded. */
export function embeddingsOf(spec: DecoderSpec, tensors: TensorSource): Matrix {
  return tensors.matrix(named(tensors, 'model.embed_tokens.weight'), spec.vocabulary, spec.hidden);
}

export function headOf(spec: DecoderSpec, tensors: TensorSource): Matrix {
  if (spec.tiedHead) return embeddingsOf(spec, tensors);
  return tensors.matrix(named(tensors, 'lm_head.weight'), spec.vocabulary, spec.hidden);
}

/** From a pack's embeddings to its keys and values, and log-probabilities at the positions in `read`. */
export function addDecoder(spec: DecoderSpec, parts: DecoderParts, headProjector: Projector): void {
  const { graph, tensors, device } = parts;
  const onlyRead = (x: Value) =>
    graph.op('Gather', [x, graph.input('read', 'int32', ['reads'])], { axis: 1 });
  let x = device.embeddings();
  for (let layer = 0; layer < spec.layers.length; layer++) {
    if (stateLayersOf(spec).includes(layer)) graph.output(`states${layer}`, device.states(x));
    x = addLayer(spec, parts, x, layer, layer === spec.layers.length - 1 ? onlyRead : undefined);
  }
  let logits = graph.scale(
    graph.cast(headProjector.project(finalNorm(spec, parts, x), headOf(spec, tensors)), 'float32'),
    spec.logitScale,
  );
  if (spec.logitCap !== null) {
    logits = graph.scale(graph.op('Tanh', [graph.scale(logits, 1 / spec.logitCap)]), spec.logitCap);
  }
  graph.output('logProbabilities', device.logProbabilities(logits));
  embeddingsOf(spec, tensors);
  tensors.refuseLeftovers(/lm_head\.weight$|rotary_emb\.inv_freq$|^vision_tower\.|^multi_modal_projector\./);
}

export function finalNorm(spec: DecoderSpec, parts: GraphParts, x: Value): Value {
  return rmsNorm(spec, parts, x, named(parts.tensors, 'model.norm'), spec.hidden);
}

/** `keep` narrows the tokens once attention has seen them all. */
export function addLayer(
  spec: DecoderSpec,
  parts: DecoderParts,
  x: Value,
  layer: number,
  keep = (all: Value) => all,
) {
  const { graph, projector, tensors } = parts;
  const { hidden, heads, keyValueHeads, headSize, feedForward, biases } = spec;
  const base = named(tensors, `model.layers.${layer}`);
  const norm = (value: Value, name: string, width = hidden, factors?: Float32Array) =>
    rmsNorm(spec, parts, value, `${base}.${name}`, width, factors);

  /**
   * Projections of the normalized stream, which some families store as a single tensor. `rowFactors` multiplies the
   * outputs of the one at a name, at no cost.
   */
  const linears = (
    stream: Value,
    normName: string,
    module: string,
    widths: Record<string, number>,
    hasBias: boolean,
    rowFactors: Record<string, Float32Array | undefined>,
  ) => {
    const nameOf = (name: string) => `${base}.${module}.${name}_proj`;
    const matrixOf = (name: string, width: number) => tensors.matrix(`${nameOf(name)}.weight`, width, hidden);
    const whole = spec.fusedTensors
      ? matrixOf(module === 'mlp' ? 'gate_up' : 'qkv', sum(Object.values(widths)))
      : undefined;
    let end = 0;
    const matrices = Object.entries(widths).map(([name, width]) => ({
      ...(whole ? rowsOf(whole, (end += width) - width, width) : matrixOf(name, width)),
      rowFactors: rowFactors[name],
    }));
    const input = projector.inputFor(matrices[0]!, (factors) => norm(stream, normName, hidden, factors));
    return projector
      .projectAll(input, matrices)
      .map((product, i) =>
        hasBias && !whole ? withBias(parts, product, nameOf(Object.keys(widths)[i]!), matrices[i]!) : product,
      );
  };
  const positioned = (value: Value, name: string, count: number, factors?: Float32Array) => {
    const { rope } = spec.layers[layer]!;
    const byHead = () => norm(graph.reshape(value, -1, headSize), `self_attn.${name}`, headSize, factors);
    const normed = spec.headNorms ? graph.reshape(byHead(), 1, -1, count * headSize) : value;
    return rope === null ? normed : applyRope(graph, normed, count, spec.ropes, rope);
  };
  // The stream stays in float32, since some models' passes the largest number in fp16.
  const addBranch = (stream: Value, branch: Value, endNorm: string) => {
    const wide = graph.cast(branch, 'float32');
    return graph.op('Add', [
      stream,
      graph.scale(spec.branchNorms ? norm(wide, endNorm) : wide, spec.residualScale),
    ]);
  };

  const widths = { q: heads * headSize, k: keyValueHeads * headSize, v: keyValueHeads * headSize };
  // The queries' scale goes into the last weights that they meet.
  const scales = new Float32Array(widths.q).fill(spec.attentionScale);
  const [q, k, v] = linears(x, 'input_layernorm', 'self_attn', widths, biases.queryKeyValue, {
    q: spec.headNorms ? undefined : scales,
  });
  const [queries, keys, values] = [
    positioned(q!, 'q_norm', heads, scales),
    positioned(k!, 'k_norm', keyValueHeads),
    v!,
  ];
  const attended = keep(parts.device.attend(layer, { queries, keys, values }));
  const output = linear(parts, attended, `${base}.self_attn.o_proj`, [hidden, widths.q], biases.output);
  const stream = addBranch(keep(x), output, 'post_attention_layernorm');

  const normName = spec.branchNorms ? 'pre_feedforward_layernorm' : 'post_attention_layernorm';
  const inner = projector.inputFor(
    tensors.matrix(`${base}.mlp.down_proj.weight`, hidden, feedForward),
    (factors) => {
      const both = { gate: feedForward, up: feedForward };
      const [gate, up] = linears(stream, normName, 'mlp', both, biases.feedForward, { up: factors });
      return graph.op('Mul', [activate(graph, spec.activation, gate!), up!]);
    },
  );
  const down = linear(parts, inner, `${base}.mlp.down_proj`, [hidden, feedForward], biases.feedForward);
  return addBranch(stream, down, 'post_feedforward_layernorm');
}

function rmsNorm(
  spec: DecoderSpec,
  { graph, tensors }: GraphParts,
  x: Value,
  name: string,
  width: number,
  factors?: Float32Array,
): Value {
  const gain = tensors
    .vector(`${name}.weight`, width)
    .map((value, i) => (value + spec.normOffset) * (factors?.[i] ?? 1));
  return graph.op('SimplifiedLayerNormalization', [x, graph.vector(gain)], {
    axis: -1,
    epsilon: { float: spec.normEpsilon },
  });
}
