import { buildModel } from '../../engine/build/buildModel';
import { findLlamaCppGpu } from '../../engine/gguf/llamaCpp';
import { ChatModel, type States } from '../../engine/models/chatModel';
import type { Classifier } from '../../engine/models/classifier';
import { checkExport } from '../../engine/models/exported';
import { checkGguf } from '../../engine/models/ggufModel';
import { loadModel, type LoadedModel } from '../../engine/models/load';
import { countTokens } from '../../engine/models/tokenCounts';
import { tryOut } from '../../engine/models/trial';
import type { Update } from '../../engine/models/updates';
import { findWebGpu } from '../../engine/runtime/findGpu';
import { embedMissing, nearestOfKept, nearestOperation, vectorsOf } from './embeddingOperations';
import type { Operations, Request } from './protocol';
import { readoutOperation } from './readoutOperation';

let model: LoadedModel | undefined;

export function computedTokens(): number {
  return model instanceof ChatModel ? model.backend.computedTokens : 0;
}

/** Yields updates, which are also the points where it can be stopped. */
export async function* perform({ kind, request }: Request): AsyncGenerator {
  switch (kind) {
    case 'build':
      yield* buildModel(request);
      break;
    case 'findGpu':
      yield await (request === 'llama.cpp' ? findLlamaCppGpu() : findWebGpu());
      break;
    case 'checkGguf':
      yield await checkGguf(request);
      break;
    case 'checkExport':
      checkExport(request.checkpoint, request.task);
      break;
    case 'nearest':
      yield* nearestOperation(request);
      break;
    case 'embed':
      yield* embedMissing(request, request.texts);
      break;
    case 'vectors':
      yield (await vectorsOf(request.checkpoint, request.texts)).map((vector) => [...vector]);
      break;
    case 'nearestKept':
      yield await nearestOfKept(request);
      break;
    case 'fitReadouts':
      yield* readoutOperation(request);
      break;
    case 'countTokens':
      yield await countTokens(request);
      break;
    case 'load':
      model = await loadModel(request);
      break;
    case 'score':
      yield* (model as ChatModel).score(request);
      break;
    case 'states':
      for await (const update of (model as ChatModel).states(request)) yield inBase64(update);
      break;
    case 'generate':
      yield* (model as ChatModel).generate(request);
      break;
    case 'classify':
      yield* (model as Classifier).classify(request);
      break;
    case 'tryOut':
      yield await tryOut(model!);
  }
}

function inBase64(update: Update<States>): Operations['states']['update'] {
  if ('trunk' in update) return update;
  const encoded = ({ scores, states }: States) => ({
    scores,
    states: Buffer.from(states.buffer).toString('base64'),
  });
  return {
    results: update.results.map((one) => ('value' in one ? { ...one, value: encoded(one.value) } : one)),
  };
}
