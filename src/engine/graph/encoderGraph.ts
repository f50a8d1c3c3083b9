import type { EncoderSpec } from '../checkpoint/encoderSpec';
import type { TensorSource } from '../checkpoint/tensorSource';
import type { Value } from '../runtime/onnxGraph';
import { activate, applyRope } from './layers';
import { linear, type GraphParts, type Projector } from './parts';

/** The tables whose rows, summed, are a token's embedding. They are read from the checkpoint as needed. */
export function embeddingTablesOf(spec: EncoderSpec, tensors: TensorSource) {
  const table = (name: string, rows: number) => tensors.matrix(`${name}.weight`, rows, spec.hidden);
  const { words, positions, types } = spec.names;
  return {
    words: table(words, spec.vocabulary),
    positions:
      positions === undefined ? undefined : table(positions, spec.firstPosition + spec.contextLength),
    types: types === undefined ? undefined : table(types, spec.tokenTypes),
  };
}

/**
 * From the embeddings of several texts, laid end to end, to each text's log-probabilities. Only attention and pooling
 * see them padded to one length, through the indices in `textTokens`.
 */
export function addEncoder(spec: EncoderSpec, parts: GraphParts, headProjector: Projector): void {
  const { graph, tensors } = parts;
  const { hidden, heads, feedForward, names, biases } = spec;
  const headSize = hidden / heads;

  const norm = (x: Value, name: string) => {
    // Old checkpoints call a norm's tensors gamma and beta.
    const keys = tensors.has(`${name}.gamma`) ? ['gamma', 'beta'] : ['weight', 'bias'];
    const vectors = keys
      .slice(0, biases.norm ? 2 : 1)
      .map((key) => graph.vector(tensors.vector(`${name}.${key}`, hidden)));
    return graph.op('LayerNormalization', [x, ...vectors], {
      axis: -1,
      epsilon: { float: spec.normEpsilon },
    });
  };
  const split = (x: Value, width: number, count: number) =>
    Array.from({ length: count }, (_, i) =>
      graph.op('Slice', [x, graph.integers(i * width), graph.integers((i + 1) * width), graph.integers(-1)]),
    );
  const byText = (x: Value, ...shape: number[]) =>
    graph.op('Gather', [
      graph.reshape(x, -1, ...shape),
      graph.input('textTokens', 'int32', ['texts', 'length']),
    ]);

  const attention = (x: Value, base: string, { windowed, rope }: EncoderSpec['layers'][number]) => {
    const count = 3 / names.queryKeyValue.length;
    const [queries, keys, values] = names.queryKeyValue
      .map((name) => linear(parts, x, `${base}.${name}`, [count * hidden, hidden], biases.attention))
      .flatMap((value) => (count === 1 ? value : split(value, hidden, count)))
      .map((value, i) =>
        rope === null || i === 2 ? value : applyRope(graph, value, heads, spec.ropes, rope),
      )
      .map((value, i) =>
        graph.op('Transpose', [byText(value, heads, headSize)], {
          perm: i === 1 ? [0, 2, 3, 1] : [0, 2, 1, 3],
        }),
      );
    const mask = windowed
      ? graph.input('windowMask', 'float32', ['texts', 1, 'length', 'length'])
      : graph.input('mask', 'float32', ['texts', 1, 1, 'length']);
    const scores = graph.op('Add', [
      graph.scale(graph.op('MatMul', [queries!, keys!]), headSize ** -0.5),
      mask,
    ]);
    const padded = graph.op('MatMul', [graph.op('Softmax', [scores], { axis: -1 }), values!]);
    const flat = graph.reshape(graph.op('Transpose', [padded], { perm: [0, 2, 1, 3] }), 1, -1, hidden);
    const attended = graph.op('Gather', [flat, graph.input('tokenPlaces', 'int32', ['tokens'])], { axis: 1 });
    return linear(parts, attended, `${base}.${names.attentionOutput}`, [hidden, hidden], biases.attention);
  };

  const mlp = (x: Value, base: string) => {
    const up = linear(
      parts,
      x,
      `${base}.${names.up}`,
      [(spec.isModern ? 2 : 1) * feedForward, hidden],
      biases.feedForward,
    );
    const [input, gate] = spec.isModern ? split(up, feedForward, 2) : [up];
    const active = activate(graph, spec.activation, input!);
    const inner = gate === undefined ? active : graph.op('Mul', [active, gate]);
    return linear(parts, inner, `${base}.${names.down}`, [hidden, feedForward], biases.feedForward);
  };

  const addBranch = (x: Value, normName: string | undefined, branch: (input: Value) => Value) => {
    const normed = (value: Value) => (normName === undefined ? value : norm(value, normName));
    return spec.isModern ? graph.op('Add', [x, branch(normed(x))]) : normed(graph.op('Add', [x, branch(x)]));
  };

  let x = norm(graph.input('embeddings', 'float32', [1, 'tokens', hidden]), names.embeddingNorm);
  spec.layers.forEach((layer, i) => {
    const base = `${names.layer}.${i}`;
    // In ModernBERT, the embeddings' norm serves the first layer too.
    const attentionNorm = spec.isModern && i === 0 ? undefined : `${base}.${names.attentionNorm}`;
    x = addBranch(x, attentionNorm, (input) => attention(input, base, layer));
    x = addBranch(x, `${base}.${names.feedForwardNorm}`, (input) => mlp(input, base));
  });
  if (names.finalNorm) x = norm(x, names.finalNorm);

  const head = { ...parts, projector: headProjector };
  const pooling = graph.input('pooling', 'float32', ['texts', 1, 'length']);
  const pooled = graph.reshape(graph.op('MatMul', [pooling, byText(x, hidden)]), 1, -1, hidden);
  const dense = linear(head, pooled, names.dense, [hidden, hidden], biases.dense);
  const { denseActivation: kind } = spec;
  const active = kind === 'Tanh' || kind === 'Relu' ? graph.op(kind, [dense]) : activate(graph, kind, dense);
  const features = names.denseNorm ? norm(active, names.denseNorm) : active;
  const logits = linear(head, features, names.classifier, [spec.classes.length, hidden], true);
  graph.output('logProbabilities', graph.op('LogSoftmax', [logits], { axis: -1 }));
  embeddingTablesOf(spec, tensors);
  tensors.refuseLeftovers(/\.(position|token_type)_ids$|^roberta\.pooler\./);
}
