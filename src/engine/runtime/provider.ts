export type GpuProvider = 'cuda' | 'webgpu';
export type Provider = 'cpu' | GpuProvider;
