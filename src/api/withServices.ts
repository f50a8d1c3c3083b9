import { checkpointOf, type Asking } from '../core/predictors/kinds/predictorFor';
import type { Services } from '../core/runner/services';
import type { Work } from '../core/work';
import { modelLocations } from '../node/models/locations';
import { RunStore } from '../node/store/runStore';
import type { Host } from './host';
import type { ServiceOptions } from './services';

export function needsEngine(plan: Asking): boolean {
  return checkpointOf(plan) !== undefined;
}

export async function serviceOptionsOf(host: Host): Promise<ServiceOptions> {
  const { engine, bundleFolder } = host;
  return {
    engine,
    bundleFolder,
    locations: modelLocations(process.env),
    hubToken: await host.hubToken(),
    ...host.consent(),
  };
}

/** Does `job` with the services of a store. If it uses the engine, it waits its turn. */
export function withServices<T>(
  {
    host,
    store,
    usesEngine,
    work,
    embeddingRevision,
  }: { host: Host; store: string; usesEngine: boolean; work: Work; embeddingRevision?: string },
  job: (services: Services) => Promise<T>,
): Promise<T> {
  const start = async () => {
    // It brings libraries that the editor's activation should not wait for.
    const { createServices } = await import('./services');
    return job(createServices(new RunStore(store), { ...(await serviceOptionsOf(host)), embeddingRevision }));
  };
  return usesEngine ? host.inEngineQueue(work, start) : start();
}
