import type { Llama, LlamaModel, LlamaModelOptions } from 'node-llama-cpp';
import { CheckpointError } from '../checkpointError';
import type { GpuSearch } from '../runtime/provider';

/** The last error that llama.cpp logged. What it throws does not say why. */
let lastError = '';

/** Only ever loads a build that came with Assay. Apple silicon has one build, which also runs on the CPU. */
async function startLlamaCpp(onGpu: boolean): Promise<Llama> {
  const { getLlama, LlamaLogLevel } = await import('node-llama-cpp');
  return getLlama({
    gpu: process.platform === 'darwin' ? 'metal' : onGpu && 'vulkan',
    build: 'never',
    skipDownload: true,
    progressLogs: false,
    logLevel: LlamaLogLevel.error,
    logger: (_, message) => (lastError ||= message.trim()),
  });
}

export async function openGguf(
  file: string,
  options: Pick<LlamaModelOptions, 'vocabOnly'> & { onGpu?: boolean },
): Promise<LlamaModel> {
  const { onGpu = false, vocabOnly } = options;
  const llama = await startLlamaCpp(onGpu);
  lastError = '';
  // On a GPU with too little memory, the layers that do not fit run on the CPU.
  const gpuLayers = onGpu ? { min: 1, fitContext: { contextSize: 4096 } } : 0;
  return llama
    .loadModel({ modelPath: file, vocabOnly, gpuLayers, defaultContextSwaFullCache: true })
    .catch((error: unknown) => {
      throw new CheckpointError(
        `llama.cpp cannot load it (${lastError || (error as Error).message}). Choose a GGUF file of a chat model, or download this one again.`,
      );
    });
}

/** llama.cpp passes over software adapters by itself. */
export async function findLlamaCppGpu(): Promise<GpuSearch> {
  const llama = await startLlamaCpp(true).catch(() => undefined);
  const names = llama?.gpu ? await llama.getGpuDeviceNames() : [];
  if (!llama?.gpu || names.length === 0)
    return { provider: null, reason: 'llama.cpp finds none through Metal or Vulkan' };
  return {
    provider: llama.gpu === 'metal' ? 'metal' : 'vulkan',
    name: names.join(', '),
    memory: (await llama.getVramState()).total,
  };
}

/** As in Q4_K_M. */
export async function quantizationOf(model: LlamaModel): Promise<string> {
  const { GgufFileType } = await import('node-llama-cpp');
  const type = model.fileInfo.metadata.general.file_type;
  return (type === undefined ? undefined : GgufFileType[type])?.replace(/^(MOSTLY|ALL)_/, '') ?? 'GGUF';
}
