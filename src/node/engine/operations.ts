import { buildModel } from '../../engine/build/buildModel';
import { ChatModel } from '../../engine/models/chatModel';
import type { Classifier } from '../../engine/models/classifier';
import { checkExport } from '../../engine/models/exported';
import { loadModel, type LoadedModel } from '../../engine/models/load';
import { tryOut } from '../../engine/models/trial';
import { findGpu } from '../../engine/runtime/findGpu';
import { countTokens } from '../../engine/text/tokenCounts';
import { nearestOperation } from './nearestOperation';
import type { Request } from './protocol';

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
      yield await findGpu();
      break;
    case 'checkExport':
      checkExport(request.checkpoint, request.task);
      break;
    case 'nearest':
      yield* nearestOperation(request);
      break;
    case 'countTokens':
      yield countTokens(request);
      break;
    case 'load':
      model = await loadModel(request);
      break;
    case 'score':
      yield* (model as ChatModel).score(request);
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
