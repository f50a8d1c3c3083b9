import { sum } from 'd3-array';
import { rowsOf, type Matrix } from '../checkpoint/tensorSource';
import type { Conversion } from '../weights/conversion';
import { blockSize, type Arithmetic, type Format, type Weights } from '../weightFormats';
import { rotate } from '../weights/hadamard';
import type { ElementType, Graph, Value } from '../runtime/onnxGraph';
import type { Projector } from './parts';

// A large vocabulary's head is split, so that no one allocation comes near Electron's limit of 2 GiB.
const mostWeightsInOnePart = 2 ** 26;
// A GPU's fast kernels take only widths that divide by this.
const rowsInTile = 128;

/** By tensor name, what each input channel's weights are multiplied by, and its activations divided by. */
export type Balances = ReadonlyMap<string, Float32Array>;

/** Adds products with stored weights to a graph, and lists the matrices to convert for them. */
export class WeightedProjector implements Projector {
  private readonly balanced = new Set<Value>();

  constructor(
    private readonly graph: Graph,
    /** `arithmetic` is set for a GPU. */
    private readonly options: { weights: Weights; arithmetic: Arithmetic | undefined; balances: Balances },
    readonly conversions: Conversion[] = [],
  ) {}

  /** The same, for matrices that need other weights. */
  with(weights: Weights): WeightedProjector {
    return new WeightedProjector(this.graph, { ...this.options, weights }, this.conversions);
  }

  inputFor({ tensor }: Matrix, make: (factors?: Float32Array) => Value): Value {
    const input = make(this.options.balances.get(tensor.name)?.map((factor) => 1 / factor));
    this.balanced.add(input);
    return input;
  }

  project(x: Value, matrix: Matrix): Value {
    const step = rowsInTile * Math.floor(mostWeightsInOnePart / matrix.inputs / rowsInTile);
    const parts: Value[] = [];
    for (let first = 0; first < matrix.outputs; first += step) {
      parts.push(this.part(x, rowsOf(matrix, first, Math.min(step, matrix.outputs - first))));
    }
    return parts.length === 1 ? parts[0]! : this.graph.op('Concat', parts, { axis: -1 });
  }

  /** On a GPU, one product and one split take fewer dispatches. On the CPU, the split would only cost a copy. */
  projectAll(x: Value, matrices: Matrix[]): Value[] {
    const { weights, arithmetic } = this.options;
    const size = sum(matrices, ({ inputs, outputs }) => inputs * outputs);
    if (!arithmetic || weights === 'float32' || size > mostWeightsInOnePart)
      return matrices.map((matrix) => this.project(x, matrix));
    const product = this.inBlocks(this.rotated(x, matrices[0]!), matrices);
    return this.graph.split(
      product,
      matrices.map(({ outputs }) => outputs),
    );
  }

  private part(x: Value, matrix: Matrix): Value {
    const { weights, arithmetic } = this.options;
    if (weights === 'float32') {
      return this.graph.op('MatMul', [
        x,
        ...this.reserve('float32', [matrix], ['float32', [matrix.inputs, matrix.outputs]]),
      ]);
    }
    const rotated = this.rotated(x, matrix);
    return weights === 'int4' || arithmetic ? this.inBlocks(rotated, [matrix]) : this.inRows(rotated, matrix);
  }

  /** One scale for each weight row and one for each token. One for a whole pack would let rows disturb each other. */
  private inRows(x: Value, matrix: Matrix): Value {
    const { graph } = this;
    const { inputs, outputs } = matrix;
    const step = graph.shared(`step ${x}`, () => graph.step(x));
    const rounded = graph.shared(`rounded ${x}`, () => graph.roundRows(x, inputs, step, 'uint8', 128));
    const [weights, scales] = this.reserve(
      'rows8',
      [matrix],
      ['int8', [inputs, outputs]],
      ['float32', [outputs]],
    );
    return graph.op('ms.MatMulIntegerToFloat', [rounded, weights!, step, scales!, graph.byte('uint8', 128)]);
  }

  private inBlocks(x: Value, matrices: Matrix[]): Value {
    const bits = this.options.weights === 'int4' ? 4 : 8;
    const [{ inputs }, outputs] = [matrices[0]!, sum(matrices, (matrix) => matrix.outputs)];
    const blocks = Math.ceil(inputs / blockSize);
    const stored = this.reserve(
      `blocks${bits}`,
      matrices,
      ['uint8', [outputs, blocks, (blockSize * bits) / 8]],
      ['float32', [outputs, blocks]],
    );
    // Level 4 allows rounding activations to 8 bits.
    const accuracy_level = this.options.arithmetic === 'exact' ? 0 : 4;
    return this.graph.op('ms.MatMulNBits', [x, ...stored], {
      K: inputs,
      N: outputs,
      bits,
      block_size: blockSize,
      accuracy_level,
    });
  }

  private rotated(x: Value, { tensor, inputs }: Matrix): Value {
    const { graph } = this;
    return graph.shared(`rotated ${x}`, () => {
      const balance = this.balanced.has(x) ? undefined : this.options.balances.get(tensor.name);
      const balanced = balance ? graph.op('Mul', [x, graph.vector(balance.map((factor) => 1 / factor))]) : x;
      return rotate(
        graph,
        graph.cast(balanced, this.options.arithmetic === 'half' ? 'float16' : 'float32'),
        inputs,
      );
    });
  }

  /** Several matrices share each array, one's rows after the other's. */
  private reserve(format: Format, matrices: Matrix[], ...arrays: [ElementType, number[]][]): Value[] {
    const places = arrays.map(([type, dims]) => this.graph.reserve(type, dims));
    const rowsIn = (some: Matrix[]) => sum(some, ({ outputs }) => outputs);
    matrices.forEach((matrix, i) => {
      const before = rowsIn(matrices.slice(0, i));
      const offsets = places.map(({ offset, length }) => offset + (length / rowsIn(matrices)) * before);
      this.conversions.push({
        format,
        matrix,
        balance: this.options.balances.get(matrix.tensor.name),
        offsets,
      });
    });
    return places.map(({ value }) => value);
  }
}
