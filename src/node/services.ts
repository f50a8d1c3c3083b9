import type { Services } from '../core/runner/services';
import type { ModelHost } from './models/checkpoint';
import { patternMatcher } from './patterns';
import { readInWorker } from './reader';
import type { ServerAccess } from './servers/access';
import { openServer } from './servers/serverModel';
import { openAnswerCache } from './store/answerCache';
import { newRunId, type RunStore } from './store/runStore';

export interface Host extends ModelHost {
  servers: ServerAccess;
  /** The bundle of `readerWorker.ts`. */
  readerScript: string;
}

/** The core's interfaces, made real. What only local models need is loaded when one is. */
export function createServices(store: RunStore, host: Host): Services {
  return {
    openModel: async (model, opening) =>
      (await import('./models/localModel')).openLocalModel(model, host, opening),
    openServer: (server) => openServer(server, host.servers),
    requireFileConsent: (files, { url }) => host.servers.requireFileConsent(files, new URL(url).origin),
    // A revision stands for a model's contents, so its name, or where its folder lies, cannot change an answer.
    openCache: (model, asked) =>
      openAnswerCache(store.folder, {
        ...model,
        ...(model.kind === 'local' && { name: undefined }),
        ...asked,
      }),
    findNearest: async (request, work) =>
      (await import('./models/nearest')).findNearest(request, store.folder, host, work),
    predictBaseline: (request, { signal }) =>
      readInWorker(host.readerScript, { job: 'baseline', request }, signal),
    matchPattern: patternMatcher(),
    newRunId,
    createRun: (header) => store.create(header),
  };
}
