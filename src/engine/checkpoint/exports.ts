import type { Weights } from '../weightFormats';

export type ExportedTask = 'chat' | 'classify';

/** Where a repository keeps its own ONNX export of each kind of weights, and the transformers library's name for it. */
export const onnxExports = {
  float32: { file: 'onnx/model.onnx', dtype: 'fp32' },
  int8: { file: 'onnx/model_quantized.onnx', dtype: 'q8' },
  int4: { file: 'onnx/model_q4.onnx', dtype: 'q4' },
} as const satisfies Record<Weights, object>;

export function taskOf(architecture = ''): ExportedTask | undefined {
  if (architecture.endsWith('ForSequenceClassification')) return 'classify';
  return /(ForCausalLM|LMHeadModel)$/.test(architecture) ? 'chat' : undefined;
}
