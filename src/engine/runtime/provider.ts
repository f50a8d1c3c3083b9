/** ONNX Runtime reaches a GPU through WebGPU, and llama.cpp through Vulkan or Metal. */
export const providers = ['cpu', 'webgpu', 'vulkan', 'metal'] as const;
export type Provider = (typeof providers)[number];
export type GpuProvider = Exclude<Provider, 'cpu'>;

export type Library = 'ONNX Runtime' | 'llama.cpp';

/** Each library can tell only some of these. */
export interface FoundGpu {
  provider: GpuProvider;
  name?: string;
  /** In bytes. */
  memory?: number;
  hasHalf?: boolean;
  /** Plain matrix products: the speeds in GFLOP a second, and the largest difference between their results. */
  products?: { gpu: number; cpu: number; gap: number; agrees: boolean };
}

export type GpuSearch = FoundGpu | { provider: null; reason: string };
