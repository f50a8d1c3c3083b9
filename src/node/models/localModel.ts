import { inputError, RunError } from '../../core/diagnostics';
import type { LocalModel, Model, Work } from '../../core/evaluation/ports';
import type { Answer } from '../../core/results/run';
import { readSpec } from '../../engine/checkpoint/spec';
import { CheckpointError } from '../../engine/checkpointError';
import { engineVersion } from '../../engine/version';
import type { EngineProcess } from '../engine/engineProcess';
import { builtModel } from './builtModel';
import { folderRevision } from './folderRevision';
import { hubCheckpoint, type Checkpoint } from './hubCheckpoint';
import type { ModelLocations } from './locations';

export interface ModelHost {
  engine: EngineProcess;
  locations: ModelLocations;
  hubToken: string | undefined;
}

/** Finds or downloads a checkpoint. It is built and loaded only once an answer is needed. */
export async function openLocalModel(model: LocalModel, host: ModelHost, opening: Work): Promise<Model> {
  const { engine, locations } = host;
  const explain = (error: unknown): never => {
    if (error instanceof CheckpointError)
      throw inputError(model.place, `${model.id} cannot be used. ${error.message}`);
    const { code, syscall, message } = error as NodeJS.ErrnoException;
    if (code === 'ENOSPC')
      throw new RunError(`The disk is too full for ${model.id}. Free some space, and try again.`);
    if (!syscall) throw error;
    throw new RunError(
      `${model.id} cannot be read or stored (${message}). ASSAY_CACHE and HF_HOME choose where models go.`,
    );
  };

  const checkpoint = await findCheckpoint(model, host, opening).catch(explain);
  const weights = model.weights === 'float32' ? 'float32' : 'int8';
  return {
    identity: {
      kind: 'local',
      name: model.id,
      revision: checkpoint.revision,
      weights,
      device: 'cpu',
      engine: engineVersion,
    },

    async load(work) {
      const built = await builtModel(
        { name: model.id, checkpoint, weights },
        locations.cache,
        engine,
        work,
      ).catch(explain);
      work.onActivity({ title: `Loading ${model.id}` });
      await engine.load({ checkpoint: checkpoint.folder, built }, work.signal).catch(explain);
    },

    async *score(request, work) {
      try {
        for await (const update of engine.score(request, work.signal)) {
          if ('trunk' in update) {
            work.onActivity({
              title: 'Reading the part of the prompt that all rows share',
              share: update.trunk,
            });
            continue;
          }
          yield update.results.map((result) => {
            const answer: Answer =
              'failure' in result
                ? { kind: 'failed', reason: result.failure }
                : { kind: 'scores', logProbabilities: result.value };
            return { index: result.index, answer };
          });
        }
      } catch (error) {
        explain(error);
      }
    },
  };
}

async function findCheckpoint(
  model: LocalModel,
  { locations, hubToken }: ModelHost,
  work: Work,
): Promise<Checkpoint> {
  const { folder } = model;
  if (folder === undefined) return hubCheckpoint(model, locations, hubToken, work);
  const revision = await folderRevision(folder, locations.cache, work);
  readSpec(folder);
  return { folder, revision };
}
