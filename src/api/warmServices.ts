import { RunError } from '../core/diagnostics';
import type { Model, TextModel } from '../core/models/ports';
import { trainBaseline } from '../core/predictors/baseline/training';
import type { PredictorServices } from '../core/predictors/services';
import type { Work } from '../core/work';
import { obtainEmbedding } from '../node/models/embeddings';
import { openLocalModel } from '../node/models/localModel';
import { openServer } from '../node/servers/serverModel';
import { patternMatcher } from '../node/threads/patternMatcher';
import type { ServiceOptions } from './services';

/** The same answer each time, once there has been one. */
function kept<Arguments extends unknown[], T>(get: (...given: Arguments) => Promise<T>) {
  let result: { value: T } | undefined;
  return async (...given: Arguments) => (result ??= { value: await get(...given) }).value;
}

/**
 * For one frozen classifier that stays in memory. What it opens stays open, and nothing is stored, so neither memory nor
 * disk grows with the rows that it is sent.
 */
export function warmServices(host: ServiceOptions): PredictorServices & { stop(): void } {
  const [{ engine }, embeddingEngine] = [host, host.engine.another()];
  const embedding = kept((work: Work) => obtainEmbedding(host, work));
  let server: TextModel | undefined;
  let baseline: ReturnType<typeof trainBaseline> | undefined;
  const noFitting = () => Promise.reject(new RunError('A frozen classifier fits nothing.'));
  return {
    openModel: kept(async (planned, opening): Promise<Model> => {
      const model = await openLocalModel(planned, host, opening);
      let loadedIn: number | undefined;
      return {
        ...model,
        // If the engine has died, the next batch starts another.
        async load(work) {
          if (engine.pid === undefined || engine.pid !== loadedIn) await model.load(work);
          loadedIn = engine.pid;
        },
      };
    }),
    openServer(planned) {
      const opened = server ?? openServer(planned, host.servers);
      return (server ??= { ...opened, load: kept((work: Work) => opened.load(work)) });
    },
    // The rows are the caller's own, and so is the frozen file.
    requireFileConsent: () => Promise.resolve(),
    openCache: () => Promise.resolve({ get: () => undefined, has: () => false, put: () => undefined }),
    openStateCache: () => ({ get: () => undefined, put: () => undefined }),
    async openEmbedder(work) {
      const { checkpoint, revision } = await embedding(work);
      return {
        revision,
        embed: async (texts, { signal }) =>
          (await embeddingEngine.perform('vectors', { checkpoint, texts }, signal))!.map((vector) =>
            Float32Array.from(vector),
          ),
      };
    },
    async findNearest(request, work) {
      if (request.candidates.length === 0 || request.queries.length === 0)
        return request.queries.map(() => []);
      return (await embeddingEngine.perform(
        'nearestKept',
        { ...request, ...(await embedding(work)) },
        work.signal,
      ))!;
    },
    readReadouts: noFitting,
    fitReadouts: noFitting,
    predictBaseline: ({ texts, ...request }) =>
      Promise.resolve((baseline ??= trainBaseline(request, true))(texts)),
    matchPattern: patternMatcher(host.bundleFolder),
    stop() {
      engine.stop();
      embeddingEngine.stop();
    },
  };
}
