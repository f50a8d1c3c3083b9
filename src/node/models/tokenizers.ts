import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import pLimit from 'p-limit';
import type { TokenCounter } from '../../core/authoring/tokens';
import type { LocalModel } from '../../core/models/ports';
import type { EngineProcess } from '../engine/engineProcess';
import { isRevision, repositoryPaths } from './hubCache';
import type { ModelLocations } from './locations';

const patience = 20_000;

/** Counts in `engine`, which must do nothing else. Whatever goes wrong there is for a run to report. */
export function tokenCounter(engine: EngineProcess, locations: ModelLocations): TokenCounter {
  const inTurn = pLimit(1);
  return async ({ model, ...request }) => {
    const checkpoint = await storedFolder(model, locations);
    if (checkpoint === undefined) return undefined;
    return inTurn(() =>
      engine.perform('countTokens', { checkpoint, ...request }, AbortSignal.timeout(patience)),
    ).catch(() => undefined);
  };
}

async function storedFolder(
  { id, folder, revision = 'main' }: LocalModel,
  locations: ModelLocations,
): Promise<string | undefined> {
  if (folder !== undefined || !isRevision(revision)) return folder;
  const { reference, snapshot } = repositoryPaths(locations, id);
  const stored = snapshot((await readFile(reference(revision), 'utf8').catch(() => revision)).trim());
  return existsSync(stored) ? stored : undefined;
}
