import { rowsOf, type Matrix } from '../checkpoint/tensorSource';
import type { Conversion, Weights } from '../weights/conversion';
import { hadamardMatrix, rotationBlock } from '../weights/hadamard';
import type { ElementType, Graph, Value } from './graph';

// A large vocabulary's head is split, so that no one allocation comes near Electron's limit of 2 GiB.
const mostWeightsInOnePart = 2 ** 26;

/** Adds products with weight matrices to a graph, in one format, and lists the matrices to convert. */
export class Projector {
  readonly conversions: Conversion[] = [];

  constructor(
    private readonly graph: Graph,
    private readonly format: Weights,
  ) {}

  /** [1, tokens, inputs] to [1, tokens, outputs]. */
  project(x: Value, matrix: Matrix, bias?: Float32Array): Value {
    const { graph } = this;
    const step = Math.floor(mostWeightsInOnePart / matrix.inputs);
    const parts: Value[] = [];
    for (let first = 0; first < matrix.outputs; first += step) {
      parts.push(this[this.format](x, rowsOf(matrix, first, Math.min(step, matrix.outputs - first))));
    }
    const product = parts.length === 1 ? parts[0]! : graph.op('Concat', parts, { axis: -1 });
    return bias ? graph.op('Add', [product, graph.vector(bias)]) : product;
  }

  private float32(x: Value, matrix: Matrix): Value {
    return this.graph.op('MatMul', [
      x,
      ...this.reserve(matrix, ['float32', [matrix.inputs, matrix.outputs]]),
    ]);
  }

  /** One scale for each weight row and one for each token. One for a whole pack would let rows disturb each other. */
  private int8(x: Value, matrix: Matrix): Value {
    const { graph } = this;
    const { inputs, outputs } = matrix;
    const rotated = this.rotated(x, inputs);
    const zero = graph.shared('zero point', () => graph.constant('uint8', [], Uint8Array.of(128)));
    const step = graph.shared(`step ${x}`, () => {
      const peak = graph.op('ReduceMax', [graph.op('Abs', [rotated]), graph.integers(-1)]);
      return graph.op('Max', [graph.scale(peak, 1 / 127), graph.scalar(1e-30)]);
    });
    const rounded = graph.shared(`rounded ${x}`, () =>
      graph.op('QuantizeLinear', [graph.op('Div', [rotated, step]), graph.scalar(1), zero]),
    );
    const [weights, scales] = this.reserve(matrix, ['int8', [inputs, outputs]], ['float32', [outputs]]);
    const product = graph.op('ms.MatMulIntegerToFloat', [rounded, weights!, graph.scalar(1), scales!, zero]);
    return graph.op('Mul', [product, step]);
  }

  private rotated(x: Value, width: number): Value {
    const { graph } = this;
    const block = rotationBlock(width);
    return graph.shared(`rotated ${x}`, () => {
      const rotation = graph.shared(`rotation ${block}`, () =>
        graph.constant('float32', [block, block], hadamardMatrix(block)),
      );
      return graph.reshape(graph.op('MatMul', [graph.reshape(x, -1, block), rotation]), 1, -1, width);
    });
  }

  private reserve(matrix: Matrix, ...arrays: [ElementType, number[]][]): Value[] {
    const places = arrays.map(([type, dims]) => this.graph.reserve(type, dims));
    this.conversions.push({ format: this.format, matrix, offsets: places.map(({ offset }) => offset) });
    return places.map(({ value }) => value);
  }
}
