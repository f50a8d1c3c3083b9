import { groupBy } from '../../core/counting';
import { inputError, RunError } from '../../core/diagnostics';
import type { Answer } from '../../core/models/answer';
import type { AskRequest, Generated, LocalModel, Model, ModelOpening } from '../../core/models/ports';
import type { Activity, Work } from '../../core/work';

import { CheckpointError } from '../../engine/checkpointError';
import type { Update } from '../../engine/models/updates';
import { engineVersion } from '../../engine/version';
import type { ModelHost } from './checkpoint';
import { Devices } from './devices';
import { openRunnable } from './runnable';

const sharedPrompt: Activity = {
  title: 'Reading the part of the prompt that all rows share',
  step: { code: 'sharedPrompt' },
};
const firstRows: Activity = { title: 'Answering the first rows', step: { code: 'firstRows' } };

/** Finds or downloads a checkpoint, and settles its weights and device. It is loaded only once an answer is needed. */
export async function openLocalModel(
  model: LocalModel,
  host: ModelHost,
  opening: ModelOpening,
): Promise<Model> {
  const { engine } = host;
  const explain = explainFor(model);
  const opened = await openRunnable(model, host, opening, opening.accept).catch(explain);
  const devices = new Devices(opened, host);
  const placement = await devices.choose(model.device ?? 'auto', opening).catch(explain);
  const { revision, weights, classes, exported, stateWidth } = placement.model;

  const updatesFor = (request: AskRequest, { signal }: Work) =>
    classes
      ? engine.ask(
          'classify',
          { texts: request.prompts.map((messages) => messages.map(({ content }) => content)) },
          signal,
        )
      : engine.ask('score', request, signal);

  async function* resultsOf<Value>(updates: AsyncIterable<Update<Value>>, { onActivity, onText }: Work) {
    try {
      for await (const update of updates) {
        if ('results' in update && update.written) onText?.(update.written);
        else if ('results' in update) yield update.results;
        else if (update.trunk === 1) onActivity(firstRows);
        else onActivity({ ...sharedPrompt, share: update.trunk });
      }
    } catch (error) {
      explain(error);
    }
  }

  return {
    identity: {
      kind: 'local',
      name: model.id,
      revision,
      weights,
      device: placement.provider,
      engine: engineVersion,
      ...(classes && { classes }),
      ...(exported && { exported }),
    },

    async load(work) {
      await devices.load(placement, work).catch(explain);
      if (!exported) work.onActivity(firstRows);
    },

    async *ask(request, work) {
      for await (const results of resultsOf(updatesFor(request, work), work)) {
        yield results.map((result) => {
          const answer: Answer =
            'failure' in result
              ? { kind: 'failed', reason: result.failure }
              : { kind: 'scores', logProbabilities: result.value };
          return { index: result.index, answer };
        });
      }
    },

    ...(stateWidth !== undefined && {
      hiddenStates: {
        width: stateWidth,
        async *ask(request, work) {
          for await (const results of resultsOf(engine.ask('states', request, work.signal), work))
            yield results.map((result) => {
              if ('failure' in result) return result;
              const states = new Float32Array(
                new Uint8Array(Buffer.from(result.value.states, 'base64')).buffer,
              );
              return { index: result.index, scores: result.value.scores, states };
            });
        },
      },
    }),
    async *generate({ prompts, typicalPrompts, decoding }, work) {
      for (const indices of groupBy([...prompts.keys()], (index) =>
        prompts[index]!.samples.join(),
      ).values()) {
        const { samples } = prompts[indices[0]!]!;
        const request = {
          prompts: indices.map((index) => prompts[index]!.messages),
          typicalPrompts,
          samples,
          ...decoding,
          streams: work.onText !== undefined,
        };
        for await (const results of resultsOf(engine.ask('generate', request, work.signal), work)) {
          yield results.flatMap((result) =>
            samples.map((number, i): Generated => {
              const index = indices[result.index]!;
              if ('failure' in result) return { index, number, failure: result.failure };
              const { tokens, ...reply } = result.value[i]!;
              return { index, number, reply };
            }),
          );
        }
      }
    },
  };
}

/** Throws an error again, with the model's name and the remedy. */
export function explainFor(model: LocalModel) {
  return (error: unknown): never => {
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
}
