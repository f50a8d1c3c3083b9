import path from 'node:path';
import type { ExportedTask } from '../checkpoint/exports';
import { readSpec } from '../checkpoint/spec';
import { TensorSource } from '../checkpoint/tensorSource';
import { Decoder } from '../decoding/decoder';
import { readOpenings } from '../decoding/openings';
import { embeddingsOf } from '../graph/decoderGraph';
import { graphFile } from '../runtime/onnxGraph';
import { webGpuUploader } from '../runtime/deviceMemory';
import type { Provider } from '../runtime/provider';
import { openSession } from '../runtime/session';
import { ChatTokenizer } from '../text/chatTokenizer';
import { TextTokenizer } from '../text/textTokenizer';
import type { Weights } from '../weightFormats';
import { ChatModel } from './chatModel';
import { Classifier } from './classifier';
import { decoderBackend } from './decoderBackend';
import { encoderBackend } from './encoderBackend';
import { exportedChatBackend, exportedClassifierBackend } from './exported';

export interface BuiltRequest {
  checkpoint: string;
  built: string;
  provider: Provider;
  /** Tokens in one call of a decoder's graph. */
  packSize?: number;
}

export interface ExportRequest {
  checkpoint: string;
  exported: ExportedTask;
  weights: Weights;
  /** Tells this request from one for earlier contents of the same folder. */
  revision: string;
}

export type LoadRequest = BuiltRequest | ExportRequest;

export type LoadedModel = ChatModel | Classifier;

export async function loadModel(request: LoadRequest): Promise<LoadedModel> {
  const { checkpoint } = request;
  if ('exported' in request) {
    return request.exported === 'chat'
      ? new ChatModel(new ChatTokenizer(checkpoint), await exportedChatBackend(checkpoint, request.weights))
      : new Classifier(
          new TextTokenizer(checkpoint),
          await exportedClassifierBackend(checkpoint, request.weights),
        );
  }

  const { built, provider } = request;
  const spec = readSpec(checkpoint);
  const tensors = new TensorSource(checkpoint);
  const session = await openSession(path.join(built, graphFile), provider);
  if (spec.kind === 'encoder')
    return new Classifier(new TextTokenizer(checkpoint), encoderBackend(spec, session, tensors));
  const decoder = new Decoder(spec, session, {
    embeddings: embeddingsOf(spec, tensors),
    openings: await readOpenings(built),
    packSize: request.packSize ?? (provider === 'cpu' ? 128 : 512),
    isOnCpu: provider === 'cpu',
    upload: provider === 'webgpu' ? await webGpuUploader() : undefined,
  });
  return new ChatModel(new ChatTokenizer(checkpoint), decoderBackend(decoder));
}
