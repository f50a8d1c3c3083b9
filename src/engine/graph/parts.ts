import type { Matrix, TensorSource } from '../checkpoint/tensorSource';
import type { Graph, Value } from '../runtime/onnxGraph';

export interface Projector {
  /** Adds a product with a weight matrix: [1, tokens, inputs] to [1, tokens, outputs]. */
  project(x: Value, matrix: Matrix): Value;
  /** The same for several matrices with one input, which may then be one product. */
  projectAll(x: Value, matrices: Matrix[]): Value[];
  /** Makes the input of products with `matrix` and its like. `make` multiplies its channels by `factors`, which a norm does at no cost. */
  inputFor(matrix: Matrix, make: (factors?: Float32Array) => Value): Value;
}

/** What a model's graph is put together from. */
export interface GraphParts {
  graph: Graph;
  projector: Projector;
  tensors: TensorSource;
}

/** Each is [1, tokens, heads x head size], with positions applied, and with queries that are scaled already. */
export interface AttentionInputs {
  queries: Value;
  keys: Value;
  values: Value;
}

/** The parts of a decoder's graph that differ between the CPU and a GPU. A `Device` in `decoding` feeds them. */
export interface DeviceParts {
  /** [1, tokens, hidden] */
  embeddings(): Value;
  attend(layer: number, inputs: AttentionInputs): Value;
  /** What to give out of a layer's hidden states. */
  states(all: Value): Value;
  logProbabilities(logits: Value): Value;
}

export interface DecoderParts extends GraphParts {
  device: DeviceParts;
}

/** The product with `name.weight`, plus `name.bias` if there is to be one. */
export function linear(
  parts: GraphParts,
  x: Value,
  name: string,
  [outputs, inputs]: [number, number],
  hasBias: boolean,
): Value {
  const matrix = parts.tensors.matrix(`${name}.weight`, outputs, inputs);
  const product = parts.projector.project(x, matrix);
  return hasBias ? withBias(parts, product, name, matrix) : product;
}

export function withBias(
  { graph, tensors }: GraphParts,
  product: Value,
  name: string,
  { outputs, rowFactors }: Matrix,
): Value {
  const bias = tensors.vector(`${name}.bias`, outputs).map((value, i) => value * (rowFactors?.[i] ?? 1));
  return graph.op('Add', [product, graph.vector(bias)]);
}
