import type { Matrix, TensorSource } from '../checkpoint/tensorSource';
import type { Graph, Value } from '../runtime/onnxGraph';

export interface Projector {
  /** Adds a product with a weight matrix: [1, tokens, inputs] to [1, tokens, outputs]. */
  project(x: Value, matrix: Matrix): Value;
}

/** What a model's graph is put together from. */
export interface GraphParts {
  graph: Graph;
  projector: Projector;
  tensors: TensorSource;
  /** Keeps to operators that GPU providers have. */
  forGpu: boolean;
}

/** The product with `name.weight`, plus `name.bias` if there is to be one. */
export function linear(
  { graph, projector, tensors }: GraphParts,
  x: Value,
  name: string,
  [outputs, inputs]: [number, number],
  hasBias: boolean,
): Value {
  const product = projector.project(x, tensors.matrix(`${name}.weight`, outputs, inputs));
  return hasBias
    ? graph.op('Add', [product, graph.vector(tensors.vector(`${name}.bias`, outputs))])
    : product;
}
