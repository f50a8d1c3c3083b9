import { checkpointOf, type Asking } from '../core/predictors/kinds/predictorFor';
import type { Services } from '../core/runner/services';
import type { Work } from '../core/work';
import { modelLocations } from '../node/models/locations';
import { RunStore } from '../node/store/runStore';
import type { Host } from './host';

export function needsEngine(plan: Asking): boolean {
  return checkpointOf(plan) !== undefined;
}

/** Does `job` with the services of a store. If it uses the engine, it waits its turn. */
export function withServices<T>(
  { host, store, usesEngine, work }: { host: Host; store: string; usesEngine: boolean; work: Work },
  job: (services: Services) => Promise<T>,
): Promise<T> {
  const start = async () => {
    // It brings libraries that the editor's activation should not wait for.
    const { createServices } = await import('./services');
    return job(
      createServices(new RunStore(store), {
        engine: host.engine,
        bundleFolder: host.bundleFolder,
        locations: modelLocations(process.env),
        hubToken: await host.hubToken(),
        ...host.consent(),
      }),
    );
  };
  return usesEngine ? host.inEngineQueue(work, start) : start();
}
