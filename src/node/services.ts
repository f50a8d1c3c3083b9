import type { Services } from '../core/evaluation/ports';
import type { ModelHost } from './models/checkpoint';
import { openLocalModel } from './models/localModel';
import { findNearest } from './models/nearest';
import { openAnswerCache } from './store/answerCache';
import { newRunId, type RunStore } from './store/runStore';

/** The core's interfaces, made real. */
export function createServices(store: RunStore, host: ModelHost): Services {
  return {
    openModel: (model, opening) => openLocalModel(model, host, opening),
    // The revision stands for the model's contents, so its name, or where its folder lies, cannot change an answer.
    openCache: (model, answers) => openAnswerCache(store.folder, { ...model, name: undefined, answers }),
    findNearest: (request, work) => findNearest(request, store.folder, host, work),
    newRunId,
    createRun: (header) => store.create(header),
  };
}
