import type { Weights } from '../weightFormats';
import type { Spec } from './spec';

// A block of 32 four-bit weights has a four-byte scale.
const bytesPerWeight: Record<Weights, number> = { float32: 4, int8: 1, int4: 0.625 };
// Loading holds some matrices twice, and ONNX Runtime keeps sums beside four-bit blocks.
const loadedPerBuilt: Record<Weights, number> = { float32: 1.05, int8: 1.1, int4: 1.25 };
const programBytes = 0.4e9;
const typicalTokens = 1000;

export interface Shape {
  /** Weights in the layers' matrices, and in the head. Embeddings are never loaded. */
  layerWeights: number;
  headWeights: number;
  /** Of one token's keys and values. */
  tokenBytes: number;
}

export function shapeOf(spec: Spec): Shape {
  const { hidden, feedForward, layers } = spec;
  if (spec.kind === 'encoder') {
    const layerWeights = layers.length * hidden * (4 * hidden + (spec.isModern ? 3 : 2) * feedForward);
    return { layerWeights, headWeights: hidden * hidden, tokenBytes: 0 };
  }
  const { heads, keyValueHeads, headSize } = spec;
  return {
    layerWeights: layers.length * hidden * (2 * (heads + keyValueHeads) * headSize + 3 * feedForward),
    headWeights: spec.vocabulary * hidden,
    tokenBytes: 8 * layers.length * keyValueHeads * headSize,
  };
}

/** About how many bytes a built model takes on disk, and in memory with a prompt of ordinary length. */
export function needsOf({ layerWeights, headWeights, tokenBytes }: Shape, weights: Weights) {
  const disk = layerWeights * bytesPerWeight[weights] + headWeights * Math.max(1, bytesPerWeight[weights]);
  return { disk, memory: disk * loadedPerBuilt[weights] + typicalTokens * tokenBytes + programBytes };
}
