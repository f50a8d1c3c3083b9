import type { DecoderSpec } from '../checkpoint/decoderSpec';
import { rowsOf, type Matrix, type TensorSource } from '../checkpoint/tensorSource';
import { attend } from './attention';
import type { Graph, Value } from './graph';
import { activate, applyRope } from './layers';
import type { Projector } from './projector';

export interface GraphParts {
  graph: Graph;
  projector: Projector;
  tensors: TensorSource;
}

/** Checkpoints that also see images keep their text model under a prefix. */
function prefixOf(tensors: TensorSource): string {
  return tensors.has('language_model.model.norm.weight') ? 'language_model.' : '';
}

/** Embeddings are read from the checkpoint a token at a time, so the table takes no memory and is never rounded. */
export function embeddingsOf(spec: DecoderSpec, tensors: TensorSource): Matrix {
  return tensors.matrix(`${prefixOf(tensors)}model.embed_tokens.weight`, spec.vocabulary, spec.hidden);
}

/** From a pack's embeddings to its keys and values, and log-probabilities at the positions in `read`. */
export function addDecoder(spec: DecoderSpec, { graph, projector, tensors }: GraphParts): void {
  const { hidden, heads, keyValueHeads, headSize, feedForward, biases } = spec;
  const prefix = prefixOf(tensors);

  const norm = (x: Value, name: string, width = hidden) => {
    const gain = tensors.vector(`${name}.weight`, width).map((value) => value + spec.normOffset);
    return graph.op('SimplifiedLayerNormalization', [x, graph.vector(gain)], {
      axis: -1,
      epsilon: { float: spec.normEpsilon },
    });
  };
  const linear = (x: Value, name: string, outputs: number, inputs: number, hasBias: boolean) =>
    projector.project(
      x,
      tensors.matrix(`${name}.weight`, outputs, inputs),
      hasBias ? tensors.vector(`${name}.bias`, outputs) : undefined,
    );
  /** Projections of one input, which some families store as a single tensor. */
  const linears = (
    x: Value,
    base: string,
    widths: Record<string, number>,
    fused: string,
    hasBias: boolean,
  ) => {
    const entries = Object.entries(widths);
    if (!spec.fusedTensors)
      return entries.map(([name, n]) => linear(x, `${base}.${name}_proj`, n, hidden, hasBias));
    const total = entries.reduce((sum, [, width]) => sum + width, 0);
    const whole = tensors.matrix(`${base}.${fused}_proj.weight`, total, hidden);
    let end = 0;
    return entries.map(([, width]) => projector.project(x, rowsOf(whole, (end += width) - width, width)));
  };

  const attention = (x: Value, base: string, layer: number) => {
    const widths = { q: heads * headSize, k: keyValueHeads * headSize, v: keyValueHeads * headSize };
    const [q, k, values] = linears(x, base, widths, 'qkv', biases.queryKeyValue) as [Value, Value, Value];
    const positioned = (value: Value, name: string, count: number) => {
      const { rope } = spec.layers[layer]!;
      const normed = spec.headNorms
        ? graph.reshape(
            norm(graph.reshape(value, -1, headSize), `${base}.${name}`, headSize),
            1,
            -1,
            count * headSize,
          )
        : value;
      return rope === null ? normed : applyRope(graph, normed, count, spec.ropes, rope);
    };
    const keys = positioned(k, 'k_norm', keyValueHeads);
    graph.output(`keys${layer}`, keys);
    graph.output(`values${layer}`, values);
    return attend(graph, spec, layer, { queries: positioned(q, 'q_norm', heads), keys, values });
  };

  const mlp = (x: Value, base: string) => {
    const [gate, up] = linears(
      x,
      base,
      { gate: feedForward, up: feedForward },
      'gate_up',
      biases.feedForward,
    );
    const inner = graph.op('Mul', [activate(graph, spec.activation, gate!), up!]);
    return linear(inner, `${base}.down_proj`, hidden, feedForward, biases.feedForward);
  };

  const addBranch = (x: Value, branch: Value, endNorm: string) =>
    graph.op('Add', [x, graph.scale(spec.branchNorms ? norm(branch, endNorm) : branch, spec.residualScale)]);
  const onlyRead = (x: Value) =>
    graph.op('Gather', [x, graph.input('read', 'int32', ['reads'])], { axis: 1 });

  let x = graph.scale(graph.input('embeddings', 'float32', [1, 'tokens', hidden]), spec.embeddingScale);
  for (let layer = 0; layer < spec.layers.length; layer++) {
    const base = `${prefix}model.layers.${layer}`;
    let attended = attention(norm(x, `${base}.input_layernorm`), `${base}.self_attn`, layer);
    if (layer === spec.layers.length - 1) [x, attended] = [onlyRead(x), onlyRead(attended)];
    const output = linear(attended, `${base}.self_attn.o_proj`, hidden, heads * headSize, biases.output);
    x = addBranch(x, output, `${base}.post_attention_layernorm`);
    const normed = norm(x, `${base}.${spec.branchNorms ? 'pre_feedforward' : 'post_attention'}_layernorm`);
    x = addBranch(x, mlp(normed, `${base}.mlp`), `${base}.post_feedforward_layernorm`);
  }

  const embeddings = embeddingsOf(spec, tensors);
  const head = spec.tiedHead
    ? embeddings
    : tensors.matrix(`${prefix}lm_head.weight`, spec.vocabulary, hidden);
  let logits = graph.scale(projector.project(norm(x, `${prefix}model.norm`), head), spec.logitScale);
  if (spec.logitCap !== null) {
    logits = graph.scale(graph.op('Tanh', [graph.scale(logits, 1 / spec.logitCap)]), spec.logitCap);
  }
  graph.output('logProbabilities', graph.op('LogSoftmax', [logits], { axis: -1 }));
  tensors.refuseLeftovers(/lm_head\.weight$|rotary_emb\.inv_freq$|^vision_tower\.|^multi_modal_projector\./);
}
