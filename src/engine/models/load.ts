import path from 'node:path';
import type { ExportedTask } from '../checkpoint/exports';
import { readSpec } from '../checkpoint/spec';
import { TensorSource } from '../checkpoint/tensorSource';
import { cpuDevice } from '../decoding/cpuDevice';
import { GpuDevice } from '../decoding/gpuDevice';
import { storeNames } from '../decoding/gpuStore';
import { Decoder } from '../decoding/decoder';
import { readOpenings } from '../decoding/openings';
import { embeddingsOf } from '../graph/decoderGraph';

import type { Provider } from '../runtime/provider';
import { openSession } from '../runtime/session';
import { chatTokenizerIn } from '../text/folderVocabulary';
import { TextTokenizer } from '../text/textTokenizer';
import { graphFileFor, type Arithmetic, type Weights } from '../weightFormats';
import { ChatModel } from './chatModel';
import { Classifier } from './classifier';
import { decoderBackend } from './decoderBackend';
import { encoderBackend } from './encoderBackend';
import { exportedChatBackend, exportedClassifierBackend } from './exported';
import { loadGguf, type GgufRequest } from './ggufModel';

export interface BuiltRequest {
  checkpoint: string;
  built: string;
  provider: Provider;
  /** Chooses among the graphs that were built for a GPU. The CPU can run them too. */
  arithmetic?: Arithmetic;
  /** The most tokens in one call of a decoder's graph. */
  packSize?: number;
}

interface ExportRequest {
  checkpoint: string;
  exported: ExportedTask;
  weights: Weights;
  /** Tells this request from one for earlier contents of the same folder. */
  revision: string;
}

export type LoadRequest = BuiltRequest | ExportRequest | GgufRequest;

export type LoadedModel = ChatModel | Classifier;

export async function loadModel(request: LoadRequest): Promise<LoadedModel> {
  if ('gguf' in request) return loadGguf(request);
  const { checkpoint } = request;
  if ('exported' in request) {
    return request.exported === 'chat'
      ? new ChatModel(chatTokenizerIn(checkpoint), await exportedChatBackend(checkpoint, request.weights))
      : new Classifier(
          new TextTokenizer(checkpoint),
          await exportedClassifierBackend(checkpoint, request.weights),
        );
  }

  const { built, provider, arithmetic, packSize } = request;
  const spec = readSpec(checkpoint);
  const tensors = new TensorSource(checkpoint);
  const graphFile = path.join(built, graphFileFor(arithmetic));
  if (spec.kind === 'encoder')
    return new Classifier(
      new TextTokenizer(checkpoint),
      encoderBackend(spec, await openSession(graphFile, provider), tensors),
    );

  const staying = provider === 'webgpu' && {
    preferredOutputLocation: Object.fromEntries(
      storeNames(spec).map((name) => [name, 'gpu-buffer'] as const),
    ),
  };
  const session = await openSession(graphFile, provider, { ...staying });
  const options = { embeddings: embeddingsOf(spec, tensors), openings: await readOpenings(built), packSize };
  const device = arithmetic
    ? new GpuDevice(spec, session, { ...options, floatType: arithmetic === 'half' ? 'float16' : 'float32' })
    : cpuDevice(spec, session, options);
  return new ChatModel(
    chatTokenizerIn(checkpoint),
    decoderBackend(new Decoder(spec, device, options.openings)),
  );
}
