import type { Activation } from '../checkpoint/decoderSpec';
import type { Rope } from '../checkpoint/rope';
import type { Graph, Value } from '../runtime/onnxGraph';

export function activate(graph: Graph, activation: Activation, x: Value): Value {
  if (activation === 'silu') return graph.op('ms.QuickGelu', [x], { alpha: { float: 1 } });
  return graph.op('Gelu', [x], { approximate: activation === 'gelu' ? 'none' : 'tanh' });
}

/** The tables are inputs with a row for each token, so any position costs no memory. */
export function applyRope(graph: Graph, x: Value, heads: number, ropes: Rope[], index: number): Value {
  const pairs = ropes[index]!.frequencies.length;
  const tables = ['cos', 'sin'].map((name) => graph.input(`${name}${index}`, 'float32', ['tokens', pairs]));
  return graph.op('ms.RotaryEmbedding', [x, graph.input('ropeRows', 'int64', [1, 'tokens']), ...tables], {
    num_heads: heads,
    rotary_embedding_dim: 2 * pairs,
  });
}
