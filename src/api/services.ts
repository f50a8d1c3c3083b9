import { version } from '../../package.json';
import type { TextModel } from '../core/models/ports';
import type { Services } from '../core/runner/services';
import type { ModelHost } from '../node/models/checkpoint';
import type { ServerAccess } from '../node/servers/access';
import { openServer } from '../node/servers/serverModel';
import { openAnswerCache } from '../node/store/answerCache';
import { newRunId, type RunStore } from '../node/store/runStore';
import { openStateCache } from '../node/store/vectorCache';
import { patternMatcher } from '../node/threads/patternMatcher';
import { runOnNewThread } from './datasetThread';

export interface ServiceOptions extends ModelHost {
  servers: ServerAccess;
  /** The folder that has the threads' bundles. */
  bundleFolder: string;
}

/** The core's interfaces, made real. What only local models need is loaded when one is. */
export function createServices(store: RunStore, host: ServiceOptions): Services {
  return {
    openModel: async (model, opening) =>
      (await import('../node/models/localModel')).openLocalModel(model, host, opening),
    openServer: (server) => openServer(server, host.servers),
    requireFileConsent: (files, { url }) => host.servers.requireFileConsent(files, new URL(url).origin),
    openCache: (model, asked) => openAnswerCache(store.folder, { ...contentsOf(model), ...asked }),
    openStateCache: (model, asked, width) =>
      openStateCache(store.folder, { ...contentsOf(model), ...asked }, width),
    openEmbedder: async (work) =>
      (await import('../node/models/embeddings')).openEmbedder(store.folder, host, work),
    readReadouts: async (id) => (await import('../node/store/readoutCache')).readReadouts(store.folder, id),
    fitReadouts: async (id, request, work) =>
      (await import('../node/models/readouts')).fitAndStore(request, { store: store.folder, id }, host, work),
    findNearest: async (request, work) =>
      (await import('../node/models/embeddings')).findNearest(request, store.folder, host, work),
    predictBaseline: (request, { signal }) =>
      runOnNewThread(host.bundleFolder, { name: 'predictBaseline', request }, signal),
    matchPattern: patternMatcher(host.bundleFolder),
    newRunId,
    listRuns: async () => (await store.list()).runs,
    createRun: (header) => store.create({ ...header, assay: version }),
  };
}

/** A revision stands for a model's contents, so its name, or where its folder lies, cannot change an answer. */
function contentsOf(model: TextModel['identity']) {
  return { ...model, ...('revision' in model && { name: undefined }) };
}
