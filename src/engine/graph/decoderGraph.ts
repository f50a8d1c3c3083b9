import type { DecoderSpec } from '../checkpoint/decoderSpec';
import { stateLayersOf } from '../checkpoint/states';
import { rowsOf, type Matrix, type TensorSource } from '../checkpoint/tensorSource';
import type { Value } from '../runtime/onnxGraph';

import { activate, applyRope } from './layers';
import { linear, type DecoderParts, type GraphParts, type Projector } from './parts';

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
  const norm = (value: Value, name: string, width = hidden) =>
    rmsNorm(spec, parts, value, `${base}.${name}`, width);

  /** Projections of the normalized stream, which some families store as a single tensor. */
  const linears = (
    stream: Value,
    normName: string,
    module: string,
    widths: Record<string, number>,
    hasBias: boolean,
  ) => {
    const entries = Object.entries(widths);
    const inputFor = (matrix: Matrix) =>
      projector.inputFor(matrix, (factors) =>
        rmsNorm(spec, parts, stream, `${base}.${normName}`, hidden, factors),
      );
    if (!spec.fusedTensors) {
      const nameOf = (name: string) => `${base}.${module}.${name}_proj`;
      const [firstName, firstWidth] = entries[0]!;
      const input = inputFor(tensors.matrix(`${nameOf(firstName)}.weight`, firstWidth, hidden));
      return entries.map(([name, width]) => linear(parts, input, nameOf(name), [width, hidden], hasBias));
    }
    const total = entries.reduce((sum, [, width]) => sum + width, 0);
    const whole = tensors.matrix(
      `${base}.${module}.${module === 'mlp' ? 'gate_up' : 'qkv'}_proj.weight`,
      total,
      hidden,
    );
    const input = inputFor(whole);
    let end = 0;
    return entries.map(([, width]) => projector.project(input, rowsOf(whole, (end += width) - width, width)));
  };
  const positioned = (value: Value, name: string, count: number) => {
    const { rope } = spec.layers[layer]!;
    const byHead = () => norm(graph.reshape(value, -1, headSize), `self_attn.${name}`, headSize);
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
  const [q, k, v] = linears(x, 'input_layernorm', 'self_attn', widths, biases.queryKeyValue);
  const [queries, keys, values] = [
    positioned(q!, 'q_norm', heads),
    positioned(k!, 'k_norm', keyValueHeads),
    v!,
  ];
  const attended = keep(parts.device.attend(layer, { queries, keys, values }));
  const output = linear(parts, attended, `${base}.self_attn.o_proj`, [hidden, widths.q], biases.output);
  const stream = addBranch(keep(x), output, 'post_attention_layernorm');

  const normName = spec.branchNorms ? 'pre_feedforward_layernorm' : 'post_attention_layernorm';
  const [gate, up] = linears(
    stream,
    normName,
    'mlp',
    { gate: feedForward, up: feedForward },
    biases.feedForward,
  );
  const inner = graph.op('Mul', [activate(graph, spec.activation, gate!), up!]);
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
