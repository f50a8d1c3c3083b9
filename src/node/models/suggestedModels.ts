import type { Shape } from '../../engine/checkpoint/needs';

export interface SuggestedModel {
  id: string;
  note: string;
  /** Of its weights, in bytes. */
  download: number;
  shape: Shape;
}

function model(id: string, note: string, sizes: number[], headCopies: 1 | 2): SuggestedModel {
  const [hidden, layers, queries, keys, feedForward, vocabulary] = sizes as [
    number,
    number,
    number,
    number,
    number,
    number,
  ];
  const layerWeights = layers * hidden * (2 * (queries + keys) + 3 * feedForward);
  const headWeights = vocabulary * hidden;
  const download = 2 * (layerWeights + headCopies * headWeights);
  return { id, note, download, shape: { layerWeights, headWeights, tokenBytes: 8 * layers * keys } };
}

/** The smallest first. Sizes are hidden, layers, query width, key width, feed-forward and vocabulary. */
export const suggestedModels: SuggestedModel[] = [
  model('HuggingFaceTB/SmolLM2-135M-Instruct', 'for trying things out', [576, 30, 576, 192, 1536, 49_152], 1),
  model(
    'HuggingFaceTB/SmolLM2-360M-Instruct',
    'quick, and needs examples',
    [960, 32, 960, 320, 2560, 49_152],
    1,
  ),
  model('meta-llama/Llama-3.2-1B-Instruct', 'gated: needs a token', [2048, 16, 2048, 512, 8192, 128_256], 1),
  model(
    'HuggingFaceTB/SmolLM2-1.7B-Instruct',
    'for a laptop without a GPU',
    [2048, 24, 2048, 2048, 8192, 49_152],
    1,
  ),
  model('HuggingFaceTB/SmolLM3-3B', 'good without examples', [2048, 36, 2048, 512, 11_008, 128_256], 1),
  model('microsoft/Phi-3-mini-4k-instruct', '3.8 billion weights', [3072, 32, 3072, 3072, 8192, 32_064], 2),
  model('mistralai/Mistral-7B-Instruct-v0.3', 'may need a token', [4096, 32, 4096, 1024, 14_336, 32_768], 2),
  model('Qwen/Qwen3-8B', 'slow without a GPU', [4096, 36, 4096, 1024, 12_288, 151_936], 2),
];
