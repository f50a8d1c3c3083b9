import path from 'node:path';
import { onTestFinished } from 'vitest';
import { createServices } from '../../src/api/services';
import { EngineProcess } from '../../src/node/engine/engineProcess';
import { modelLocations } from '../../src/node/models/locations';
import type { RunStore } from '../../src/node/store/runStore';
import { repository, scratchFolder } from './scratch';

export const quietly = { signal: new AbortController().signal, onActivity: () => undefined, useCache: true };

/** It ends with the test. */
export function testEngine(): EngineProcess {
  const engine = new EngineProcess({ script: path.join(repository, 'dist', 'engine.js') });
  onTestFinished(() => engine.stop());
  return engine;
}

/** The real ones, with no key and no consent to leave this machine. */
export function servicesIn(store: RunStore) {
  return createServices(store, {
    engine: testEngine(),
    locations: modelLocations({ ASSAY_CACHE: scratchFolder() }),
    hubToken: undefined,
    servers: {
      keyFor: () => Promise.resolve(undefined),
      hasConsent: () => false,
      requireConsent: () => Promise.reject(new Error('No consent.')),
      requireFileConsent: () => Promise.resolve(),
    },
    bundleFolder: path.join(repository, 'dist'),
  });
}
