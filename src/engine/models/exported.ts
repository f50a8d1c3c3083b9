import {
  AutoModelForCausalLM,
  AutoModelForSequenceClassification,
  log_softmax,
  Tensor,
  type PreTrainedModel,
} from '@huggingface/transformers';
import * as z from 'zod';
import { onnxExports, type ExportedTask } from '../checkpoint/exports';
import { readConfig } from '../checkpoint/spec';
import { CheckpointError } from '../checkpointError';
import { distributionsIn, int64s } from '../runtime/tensors';
import type { Weights } from '../weightFormats';
import type { ChatBackend } from './chatModel';
import type { ClassifierBackend } from './classifier';

// A repository's own ONNX export, run by the transformers library. Such graphs are silently wrong with left padding,
// and refuse a batch with a past, so each sequence is computed whole and alone.

const loaders = { chat: AutoModelForCausalLM, classify: AutoModelForSequenceClassification };

export function checkExport(folder: string, task: ExportedTask): void {
  const { family } = readConfig(folder);
  if (!loaders[task].supports(family)) {
    throw new CheckpointError(
      `Its family is "${family}", which neither Assay nor the transformers library runs.`,
    );
  }
}

async function open(folder: string, task: ExportedTask, weights: Weights) {
  checkExport(folder, task);
  const { config } = readConfig(folder);
  const model = await loaders[task]
    .from_pretrained(folder, { dtype: onnxExports[weights].dtype, device: 'cpu', local_files_only: true })
    .catch((error: unknown) => {
      throw new CheckpointError(`Its ONNX export does not load: ${(error as Error).message}`);
    });
  const contextLength = config.count('max_position_embeddings', config.count('n_positions', 2048));
  return { model, contextLength, vocabulary: config.get('vocab_size', z.number(), Number.MAX_SAFE_INTEGER) };
}

/** The log-probabilities in the last row of the model's logits. */
async function lastDistribution(
  model: PreTrainedModel,
  ids: number[],
  types?: number[],
): Promise<Float32Array> {
  const row = (values: number[]) => new Tensor('int64', int64s(values), [1, values.length]);
  const inputs = {
    input_ids: row(ids),
    attention_mask: row(ids.map(() => 1)),
    ...(types && { token_type_ids: row(types) }),
  };
  const { logits } = (await model.forward(inputs)) as { logits: Tensor };
  const width = logits.dims.at(-1)!;
  const last = (logits.to('float32').data as Float32Array).slice(-width);
  return distributionsIn(log_softmax(last), width, 1)[0]!;
}

export async function exportedChatBackend(folder: string, weights: Weights): Promise<ChatBackend> {
  const { model, ...limits } = await open(folder, 'chat', weights);
  const backend = {
    ...limits,
    computedTokens: 0,
    async *run(tasks) {
      for (const { prompt, steps } of tasks) {
        let step = steps.next([]);
        while (!step.done) {
          const distributions: Float32Array[] = [];
          for (const continuation of step.value) {
            distributions.push(await lastDistribution(model, [...prompt, ...continuation]));
            backend.computedTokens += prompt.length + continuation.length;
            yield { results: [] };
          }
          step = steps.next(distributions);
        }
        yield { results: [step.value] };
      }
    },
  } satisfies ChatBackend;
  return backend;
}

export async function exportedClassifierBackend(
  folder: string,
  weights: Weights,
): Promise<ClassifierBackend> {
  const { model, contextLength } = await open(folder, 'classify', weights);
  // Families that descend from RoBERTa have two more positions in their table than a text can use.
  const usable = contextLength % 512 === 2 ? contextLength - 2 : contextLength;
  return {
    contextLength: usable,
    packSize: 0,
    classify: (texts) => Promise.all(texts.map(({ ids, types }) => lastDistribution(model, ids, types))),
  };
}
