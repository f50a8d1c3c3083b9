import { Tensor } from 'onnxruntime-node';
import { readMatrix, rowsOf, type Matrix } from '../checkpoint/tensorSource';
import type { Graph, Value } from '../runtime/onnxGraph';
import type { Projector } from '../graph/parts';
import type { Feeds } from '../runtime/tensors';

const rowsAtOnce = 64;
const mostMeasuredRows = 128;

/** A projector that is fed the checkpoint's own weights, and shows what goes into each product. */
export class Observer implements Projector {
  readonly feeds: Feeds = {};
  private readonly readers = new Map<Value, Matrix[]>();

  /** `buffers` hold the weights, and are used again by the next layer's observer. */
  constructor(
    private readonly graph: Graph,
    private readonly buffers: Float32Array[],
  ) {}

  project(x: Value, matrix: Matrix): Value {
    const { inputs, outputs } = matrix;
    const number = Object.keys(this.feeds).length;
    const weights = (this.buffers[number] ??= new Float32Array(inputs * outputs));
    for (let first = 0; first < outputs; first += rowsAtOnce) {
      readMatrix(
        rowsOf(matrix, first, Math.min(rowsAtOnce, outputs - first)),
        weights.subarray(first * inputs),
      );
    }
    const name = this.graph.input(`weights${number}`, 'float32', [outputs, inputs]);
    this.feeds[name] = new Tensor('float32', weights, [outputs, inputs]);
    this.observe(x, matrix);
    const product = this.graph.op('ms.FusedMatMul', [x, name], { transB: 1 });
    return matrix.rowFactors
      ? this.graph.op('Mul', [product, this.graph.vector(matrix.rowFactors)])
      : product;
  }

  projectAll(x: Value, matrices: Matrix[]): Value[] {
    return matrices.map((matrix) => this.project(x, matrix));
  }

  inputFor(_: Matrix, make: () => Value): Value {
    return make();
  }

  observe(x: Value, matrix: Matrix): void {
    if (!this.readers.has(x)) this.graph.output(`observed ${x}`, x);
    this.readers.set(x, [...(this.readers.get(x) ?? []), matrix]);
  }

  /**
   * After rotation, rounding error is spread evenly over channels, and its effect is the product of the weights' and
   * the activations' overall sizes. That is least when each channel is as large in the one as in the other.
   */
  *balances(output: (name: string) => Float32Array, tokens: number[]): Generator<[string, Float32Array]> {
    for (const [x, matrices] of this.readers) {
      const { inputs } = matrices[0]!;
      const observed = output(`observed ${x}`);
      const activations = channelSizes(
        tokens.map((token) => observed.subarray(token * inputs, (token + 1) * inputs)),
      );
      const weights = channelSizes(matrices.flatMap(someRows));
      const balance = activations.map((size, i) => Math.sqrt(size / weights[i]!));
      for (const { tensor } of matrices) yield [tensor.name, balance];
    }
  }
}

function someRows(matrix: Matrix): Float32Array[] {
  const step = Math.ceil(matrix.outputs / mostMeasuredRows);
  return Array.from({ length: Math.ceil(matrix.outputs / step) }, (_, i) =>
    readMatrix(rowsOf(matrix, i * step, 1)),
  );
}

/** Each channel's root mean square, relative to the mean one. A channel that is quiet here may not be elsewhere, so none is near zero. */
function channelSizes(rows: Float32Array[]): Float32Array {
  const squares = new Float64Array(rows[0]!.length);
  for (const row of rows) for (let i = 0; i < row.length; i++) squares[i]! += row[i]! * row[i]!;
  const sizes = squares.map(Math.sqrt);
  const mean = sizes.reduce((sum, size) => sum + size) / sizes.length || 1;
  return Float32Array.from(sizes, (size) => size / mean + 0.1);
}
