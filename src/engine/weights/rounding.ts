import { Graph, type Value } from '../runtime/onnxGraph';
import { blockSize, type Format } from '../weightFormats';
import { rotate } from './hadamard';

/**
 * A graph that puts some `rows` of a matrix into a format, giving `values` and `scales`.
 * ONNX Runtime does this several times as fast as JavaScript, and on every core.
 */
export function roundingGraph(format: Exclude<Format, 'float32'>, inputs: number): Uint8Array {
  const graph = new Graph();
  const rows = graph.input('rows', 'float32', [1, 'count', inputs]);
  // The inverse of what the model's graph does to activations.
  const prepared = rotate(
    graph,
    graph.op('Mul', [rows, graph.input('balance', 'float32', [inputs])]),
    inputs,
  );
  if (format === 'rows8') {
    const scales = rowScales(graph, prepared, inputs);
    graph.output('values', graph.roundRows(prepared, inputs, scales, 'int8'), 'int8');
    graph.output('scales', scales);
  } else {
    const blocks = graph.reshape(padded(graph, prepared, inputs, blockSize), -1, blockSize);
    const { bytes, scales } = (format === 'blocks4' ? fourBitBlocks : eightBitBlocks)(graph, blocks);
    graph.output('values', bytes, 'uint8');
    graph.output('scales', scales);
  }
  return graph.encode();
}

/** A graph that gives the `columns` of a matrix of `rows`. */
export function transposingGraph(type: 'float32' | 'int8'): Uint8Array {
  const graph = new Graph();
  graph.output('columns', graph.op('Transpose', [graph.input('rows', type, ['count', 'width'])]), type);
  return graph.encode();
}

function padded(graph: Graph, rows: Value, width: number, multiple: number): Value {
  const lacking = (multiple - (width % multiple)) % multiple;
  return lacking ? graph.op('Pad', [rows, graph.integers(0, 0, 0, 0, 0, lacking)]) : rows;
}

/** A matrix that adds each second value, times `weight`, to the one before it. */
function pairing(graph: Graph, weight: number): Value {
  const values = new Float32Array((blockSize * blockSize) / 2);
  for (let i = 0; i < blockSize; i++) values[(i * blockSize) / 2 + (i >> 1)] = i % 2 ? weight : 1;
  return graph.constant('float32', [blockSize, blockSize / 2], values);
}

/**
 * AVX2 without VNNI adds the products of two neighbouring weights in 16 bits, with saturation. Activations are stored
 * from 0 to 255, so a pair whose sum is at most 128 cannot overflow. Rounding can add 1 to a sum, hence 127 for both.
 */
function rowScales(graph: Graph, rows: Value, inputs: number): Value {
  const blocks = graph.reshape(padded(graph, rows, inputs, blockSize), -1, blockSize);
  const pairs = (Math.ceil(inputs / blockSize) * blockSize) / 2;
  const sums = graph.reshape(graph.op('MatMul', [blocks, pairing(graph, 1)]), 1, -1, pairs);
  return graph.op('Max', [graph.step(rows), graph.step(sums)]);
}

function eightBitBlocks(graph: Graph, blocks: Value) {
  const scales = graph.step(blocks);
  return { bytes: graph.roundRows(blocks, blockSize, scales, 'uint8', 128), scales };
}

// Where a block's largest weight may land among the levels -8 to 7. Past the end, it is clipped for the others' sake.
const peakLevels = [-7, -8, -8.8];

/** Of a few ways to round each block, takes the one with the least squared error, and fits the scale to its levels. */
function fourBitBlocks(graph: Graph, blocks: Value) {
  // A figure for each block is a flat list, since ONNX Runtime walks a column one value at a time.
  const along = (operator: string, x: Value) => graph.op(operator, [x, graph.integers(-1)], { keepdims: 0 });
  const column = (figures: Value) => graph.reshape(figures, -1, 1);
  const highest = graph.op('Max', [along('ReduceMax', blocks), graph.scalar(1e-30)]);
  const lowest = along('ReduceMin', blocks);
  const peak = graph.op('Where', [
    graph.op('Greater', [highest, graph.op('Neg', [lowest])]),
    highest,
    lowest,
  ]);
  const relative = graph.op('Div', [blocks, column(peak)]);
  const levelsAt = (peakLevel: Value) =>
    graph.op('Clip', [
      graph.op('Round', [graph.op('Mul', [relative, peakLevel])]),
      graph.scalar(-8),
      graph.scalar(7),
    ]);

  const best = peakLevels
    .map((level) => {
      const peakLevel = graph.scalar(level);
      const levels = levelsAt(peakLevel);
      const products = along('ReduceSum', graph.op('Mul', [levels, relative]));
      const squares = graph.op('Max', [
        along('ReduceSum', graph.op('Mul', [levels, levels])),
        graph.scalar(1),
      ]);
      const scale = graph.op('Div', [products, squares]);
      return { peakLevel, scale, fit: graph.op('Mul', [products, scale]) };
    })
    .reduce((a, b) => {
      const isBetter = graph.op('Greater', [b.fit, a.fit]);
      const pick = (key: keyof typeof a) => graph.op('Where', [isBetter, b[key], a[key]]);
      return { peakLevel: pick('peakLevel'), scale: pick('scale'), fit: pick('fit') };
    });
  // A byte holds two levels, the first in its low half, each with 8 added.
  const bytes = graph.round(
    graph.op('MatMul', [levelsAt(column(best.peakLevel)), pairing(graph, 16)]),
    'uint8',
    8 + 16 * 8,
  );
  return { bytes, scales: graph.op('Mul', [best.scale, peak]) };
}
