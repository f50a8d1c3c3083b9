import type { Graph, Value } from '../runtime/onnxGraph';

/** The orthonormal Hadamard matrix, of a size that is a power of two. */
export function hadamardMatrix(size: number): Float32Array {
  const isOdd = (bits: number): boolean => bits !== 0 && !isOdd(bits & (bits - 1));
  return Float32Array.from(
    { length: size * size },
    (_, i) => (isOdd(Math.floor(i / size) & (i % size)) ? -1 : 1) / Math.sqrt(size),
  );
}

/**
 * Multiplies each run of up to 64 values by the Hadamard matrix, and gives [1, rows, width]. Done to both weights and
 * activations, it leaves their product unchanged and spreads outliers, so that rounding costs less.
 */
export function rotate(graph: Graph, x: Value, width: number): Value {
  let run = 64;
  while (width % run) run /= 2;
  const rotation = graph.shared(`rotation ${run}`, () =>
    graph.constant('float32', [run, run], hadamardMatrix(run)),
  );
  return graph.reshape(graph.op('MatMul', [graph.reshape(x, -1, run), rotation]), 1, -1, width);
}
