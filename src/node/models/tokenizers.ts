import { statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import pLimit from 'p-limit';
import * as z from 'zod';
import type { TokenCounter } from '../../core/authoring/tokens';
import { partsOfHubId } from '../../core/models/identity';
import type { LocalModel } from '../../core/models/ports';
import type { EngineProcess } from '../engine/engineProcess';
import { filesIn } from './checkpointFiles';
import { convertedNote } from './convertedWeights';
import { ggufFilesOf } from './ggufCheckpoint';
import { isRevision, repositoryPaths } from './hubCache';
import type { ModelLocations } from './locations';
import { readNote } from './notes';

const patience = 20_000;

/** Counts in `engine`, which must do nothing else. Whatever goes wrong there is for a run to report. */
export function tokenCounter(engine: EngineProcess, locations: ModelLocations): TokenCounter {
  const inTurn = pLimit(1);
  return async ({ model, ...request }) => {
    const checkpoint = await storedCheckpoint(model, locations).catch(() => undefined);
    if (checkpoint === undefined) return undefined;
    return inTurn(() =>
      engine.perform('countTokens', { checkpoint, ...request }, AbortSignal.timeout(patience)),
    ).catch(() => undefined);
  };
}

/** The model's folder or GGUF file, if it is on this machine. */
async function storedCheckpoint(model: LocalModel, locations: ModelLocations): Promise<string | undefined> {
  const { id, revision = 'main' } = model;
  let stored = model.path;
  if (stored === undefined) {
    const { repository } = partsOfHubId(id);
    const used = (await readNote(convertedNote(locations, repository, revision), z.string())) ?? revision;
    if (!isRevision(used)) return undefined;
    const { reference, snapshot } = repositoryPaths(locations, repository);
    stored = snapshot((await readFile(reference(used), 'utf8').catch(() => used)).trim());
  }
  if (statSync(stored).isFile()) return stored;
  return path.join(stored, ggufFilesOf(model, filesIn(stored))?.[0] ?? '');
}
