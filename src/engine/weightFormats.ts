export type Weights = 'float32' | 'int8' | 'int4';

/**
 * How a graph for the GPU multiplies by rounded weights. `exact` computes in float32. `fast` lets a kernel round the
 * activations too, as ONNX Runtime's fast ones require. `half` does the same in fp16.
 */
export type Arithmetic = 'half' | 'fast' | 'exact';

export const graphFileFor = (arithmetic: Arithmetic = 'exact'): string =>
  arithmetic === 'exact' ? 'model.onnx' : `${arithmetic}.onnx`;

/** Those that a model is built with, the fastest first. */
export function arithmeticsFor(kind: 'decoder' | 'encoder', weights: Weights): Arithmetic[] {
  return kind === 'decoder' && weights !== 'float32' ? ['half', 'fast', 'exact'] : ['exact'];
}

/** How one matrix is stored: whole, with a scale for each row, or with one for each block. */
export type Format = 'float32' | 'rows8' | 'blocks4' | 'blocks8';

/** Weights that share a scale, in the formats that `MatMulNBits` reads. */
export const blockSize = 32;
