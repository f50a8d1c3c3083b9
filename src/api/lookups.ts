import type { LocalIdentity } from '../core/models/identity';
import type { LocalModel } from '../core/models/ports';
import type { Lookups } from '../core/runner/rehearsal';
import type { Services } from '../core/runner/services';
import type { RunSummary } from '../core/runs/run';
import type { Work } from '../core/work';
import { NetworkError } from '../node/models/hubConnection';
import { modelLocations } from '../node/models/locations';
import { withoutReplacedAnswers } from '../node/store/afresh';
import { RunStore } from '../node/store/runStore';
import { embeddingWidth, openEmbeddingCache } from '../node/store/vectorCache';
import type { Host } from './host';
import { createServices } from './services';

/** Which work is estimated, which decides what of the cache it may use. */
export interface EstimatedWork {
  /** The prompt, the study or the frozen classifier. */
  file: string;
  /** The file that would be labelled. */
  labelling?: string;
  useCache: boolean;
  /** Where a frozen classifier names one. */
  embeddingRevision?: string;
}

/** Does `job` with what can be learned from this machine alone. It has no key, asks no consent, and reaches no hub. */
export async function withLookups<T>(
  { file, labelling, useCache, embeddingRevision }: EstimatedWork,
  host: Host,
  job: (lookups: Lookups, earlier: RunSummary[]) => Promise<T>,
): Promise<T> {
  const store = host.storeOf(file);
  const refuse = () => Promise.reject(new Error('An estimate must not contact a server.'));
  const offline = createServices(new RunStore(store), {
    engine: host.engine,
    bundleFolder: host.bundleFolder,
    locations: { ...modelLocations(process.env), isOffline: true },
    hubToken: undefined,
    embeddingRevision,
    servers: { keyFor: refuse, requireConsent: refuse, requireFileConsent: refuse, hasConsent: () => false },
  });
  const earlier = await offline.listRuns();
  // No work has an empty prompt, so this one does not count as finishing any that was interrupted.
  const input = { file, text: '', overrides: [] };
  return withoutReplacedAnswers({ store, input, labelling, useCache }, offline, (services) =>
    job(lookupsIn(services, store, earlier), earlier),
  );
}

function lookupsIn(services: Services, store: string, earlier: RunSummary[]): Lookups {
  const findEmbeddingRevision = async (work: Work) =>
    (await services.openEmbedder(work).catch(unlessAbsent))?.revision;
  return {
    services,
    findEmbeddingRevision,

    async findModel(model, opening) {
      // Choosing a device can build and load the model.
      const found = await services.openModel({ ...model, device: 'cpu' }, opening).catch(unlessAbsent);
      return (
        found && {
          ...found,
          identity: { ...found.identity, ...lastPlacementOf(model, found.identity, earlier) },
        }
      );
    },

    async findKnownNearest(request, work) {
      const revision = await findEmbeddingRevision(work);
      const vectors =
        revision === undefined ? undefined : openEmbeddingCache(store, revision, embeddingWidth);
      const isEmbedded = (text: string) => vectors?.get(text) !== undefined;
      const queries = request.candidates.every(isEmbedded) ? request.queries.filter(isEmbedded) : [];
      const found = queries.length ? await services.findNearest({ ...request, queries }, work) : [];
      const byQuery = new Map(queries.map((query, i) => [query, found[i]]));
      return request.queries.map((query) => byQuery.get(query));
    },
  };
}

/** The device and the weights that these settings led to last time. */
function lastPlacementOf(
  { device = 'auto', weights = 'auto' }: LocalModel,
  { revision }: LocalIdentity,
  earlier: RunSummary[],
): Partial<LocalIdentity> | undefined {
  for (const { header } of earlier) {
    const [ran, asked] = ['base' in header.model ? header.model.base : header.model, header.settings.model];
    const hasSameSettings = (asked.device ?? 'auto') === device && (asked.weights ?? 'auto') === weights;
    if (ran?.kind === 'local' && ran.revision === revision && ran.engine > 0 && hasSameSettings)
      return ran.device === 'cpu' ? undefined : { device: ran.device, weights: ran.weights };
  }
  return device === 'gpu' ? { device } : undefined;
}

/** Offline, this is the error for anything that would be downloaded. */
function unlessAbsent(thrown: unknown): undefined {
  if (!(thrown instanceof NetworkError)) throw thrown;
}
