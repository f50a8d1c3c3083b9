import { existsSync, readFileSync } from 'node:fs';
import type { TokenCounter } from '../../core/authoring/tokens';
import type { LocalModel } from '../../core/evaluation/ports';
import type { EngineProcess } from '../engine/engineProcess';
import { isRevision, repositoryPaths } from './hubCache';
import type { ModelLocations } from './locations';

const patience = 20_000;

/** Counts in `engine`, which must do nothing else. Whatever goes wrong there is for a run to report. */
export function tokenCounter(engine: EngineProcess, locations: ModelLocations): TokenCounter {
  let queue: Promise<unknown> = Promise.resolve();
  return async ({ model, ...request }) => {
    const checkpoint = storedFolder(model, locations);
    if (checkpoint === undefined) return undefined;
    const counts = queue
      .then(() => engine.perform('countTokens', { checkpoint, ...request }, AbortSignal.timeout(patience)))
      .catch(() => undefined);
    queue = counts;
    return counts;
  };
}

function storedFolder(
  { id, folder, revision = 'main' }: LocalModel,
  locations: ModelLocations,
): string | undefined {
  if (folder !== undefined || !isRevision(revision)) return folder;
  const { reference, snapshot } = repositoryPaths(locations, id);
  const stored = snapshot(
    existsSync(reference(revision)) ? readFileSync(reference(revision), 'utf8').trim() : revision,
  );
  return existsSync(stored) ? stored : undefined;
}
