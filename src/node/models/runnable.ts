import type { LocalModel } from '../../core/models/ports';
import type { Work } from '../../core/work';
import { needsOf, shapeOf } from '../../engine/checkpoint/needs';
import type { Spec } from '../../engine/checkpoint/spec';
import { stateWidthOf } from '../../engine/checkpoint/states';
import { CheckpointError } from '../../engine/checkpointError';
import type { LoadRequest } from '../../engine/models/load';
import type { GpuProvider, Library, Provider } from '../../engine/runtime/provider';
import { arithmeticsFor, type Arithmetic } from '../../engine/weightFormats';
import { builtFolder, builtModel, discard } from './builtModel';
import { openCheckpoint, sourceOf, type Checkpoint, type ModelHost } from './checkpoint';
import { ggufFilesOf, openGgufCheckpoint, type GgufCheckpoint } from './ggufCheckpoint';
import { fittingWeights } from './room';

/** A model whose files are on this machine, with the ways in which the engine can load it. */
export interface Runnable {
  name: string;
  revision: string;
  weights: string;
  classes?: string[];
  /** It runs from the repository's own ONNX export. */
  exported?: true;
  /** Set if it has hidden states. */
  stateWidth?: number;
  onCpu(work: Work): Promise<LoadRequest>;
  gpu?: GpuWays;
}

interface GpuWays {
  library: Library;
  /** The fastest first. `isExact` ones round nothing that the reference does not. */
  loads(
    provider: GpuProvider,
    work: Work,
  ): Promise<{ name: string; request: LoadRequest; isExact: boolean }[]>;
  /** On the CPU: what the GPU is held to, and then perhaps the same with other rounding, which shows how much rounding moves. */
  references(work: Work): Promise<LoadRequest[]>;
  /** The same model, with weights for a GPU that has this many bytes. Undefined if none fit. */
  fittedTo(memory: number): Runnable | undefined;
  discardBuild(): Promise<void>;
}

/** `accept` gets a classifier's labels, or undefined for a chat model, before any weights are downloaded. */
export async function openRunnable(
  model: LocalModel,
  host: ModelHost,
  work: Work,
  accept: (classes: string[] | undefined) => void,
): Promise<Runnable> {
  const source = await sourceOf(model, host, work);
  const ggufFiles = ggufFilesOf(model, source.names);
  if (ggufFiles) {
    accept(undefined);
    return throughLlamaCpp(await openGgufCheckpoint(model, source, ggufFiles, host, work));
  }
  const checkpoint = await openCheckpoint(
    model,
    host,
    work,
    (route) => {
      if ('exported' in route && model.device === 'gpu')
        throw new CheckpointError(
          'It runs from its own ONNX export, on the CPU only. Set model.device to auto.',
        );
      accept(route.classes);
    },
    source,
  );
  const { name, revision, weights, route, folder } = checkpoint;
  if ('spec' in route)
    return throughOwnGraph(checkpoint, route.spec, host, (model.weights ?? 'auto') === 'auto');
  const request = { checkpoint: folder, exported: route.exported, weights, revision };
  return {
    name,
    revision,
    weights,
    classes: route.classes,
    exported: true,
    onCpu: () => Promise.resolve(request),
  };
}

const arithmeticNames: Record<Arithmetic, string> = {
  half: 'fp16',
  fast: 'float32 with fast kernels',
  exact: 'float32',
};

export function throughOwnGraph(
  checkpoint: Checkpoint,
  spec: Spec,
  host: ModelHost,
  mayChangeWeights: boolean,
): Runnable {
  const { name, revision, weights, route, folder } = checkpoint;
  const arithmetics = arithmeticsFor(spec.kind, weights);
  const requestsFor = async (provider: Provider, some: Arithmetic[], work: Work) => {
    const built = await builtModel(checkpoint, true, host, work);
    return some.map((arithmetic) => ({ checkpoint: folder, built, provider, arithmetic }));
  };
  const runnable: Runnable = {
    name,
    revision,
    weights,
    classes: route.classes,
    stateWidth: spec.kind === 'decoder' ? stateWidthOf(spec) : undefined,
    onCpu: async (work) => ({
      checkpoint: folder,
      built: await builtModel(checkpoint, false, host, work),
      provider: 'cpu',
    }),
    gpu: {
      library: 'ONNX Runtime',
      loads: async (provider, work) =>
        (await requestsFor(provider, arithmetics, work)).map((request) => ({
          name: arithmeticNames[request.arithmetic],
          request,
          isExact: request.arithmetic === 'exact',
        })),
      references: (work) => requestsFor('cpu', arithmetics.filter((one) => one !== 'half').reverse(), work),
      fittedTo(memory) {
        if (!mayChangeWeights) return needsOf(shapeOf(spec), weights).memory <= memory ? runnable : undefined;
        const fitting = fittingWeights(shapeOf(spec), memory);
        // Never larger ones, since the check against the CPU loads them too.
        return (
          fitting &&
          (fitting === 'int4'
            ? throughOwnGraph({ ...checkpoint, weights: fitting }, spec, host, false)
            : runnable)
        );
      },
      discardBuild: () => discard(builtFolder(checkpoint, true, host.locations.cache)),
    },
  };
  return runnable;
}

function throughLlamaCpp({ name, gguf, revision, weights }: GgufCheckpoint): Runnable {
  const onCpu = { gguf, revision, provider: 'cpu' } as const;
  const runnable: Runnable = {
    name,
    revision,
    weights,
    onCpu: () => Promise.resolve(onCpu),
    gpu: {
      library: 'llama.cpp',
      loads: (provider) =>
        Promise.resolve([{ name: weights, request: { ...onCpu, provider }, isExact: false }]),
      references: () =>
        Promise.resolve([false, true].map((flashAttention) => ({ ...onCpu, flashAttention }))),
      // llama.cpp leaves the layers that do not fit to the CPU.
      fittedTo: () => runnable,
      discardBuild: () => Promise.resolve(),
    },
  };
  return runnable;
}
