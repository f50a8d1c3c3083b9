import type { Files } from '../data/files';
import { diagnosticsIn, InputError, inputError, RunError } from '../diagnostics';
import type { LocalModel, ServerModel } from '../models/ports';
import type { Plan } from '../plans/plan';
import { replySourceFor } from '../predictors/asking/replySource';
import { checkpointNamedIn } from '../predictors/local/localPredictor';
import type { AskOptions } from '../predictors/predictor';
import { planServer } from '../predictors/server/planServer';
import type { PredictorServices } from '../predictors/services';
import { withoutThinking } from '../replies/thinking';
import { parseOverride, textOverride } from '../settings/overrides';
import { readSettings } from '../settings/read';
import { kindOfModel } from '../settings/modelSchema';
import { mapOf } from '../settings/tree';
import type { TrialPlans } from './trialPlans';

export type WriterModel = LocalModel | ServerModel;

/** Gives a reply to each request. Another `seed` gives other replies. */
export type Writer = (requests: string[], seed: number) => Promise<{ text: string; isCutOff: boolean }[]>;

const temperature = 0.7;
// A server's model may think first. A local one is slow, and is told not to.
const mostTokens = { local: 96, server: 2048 };

/** `given` is written as the `model` setting is: a name, or a map with an id and a url. */
export function planWriter(given: string, files: Files): WriterModel {
  try {
    const read = readSettings(mapOf([]), [textOverride('data', 'none'), parseOverride(`model=${given}`)]);
    const { id = '', url = '' } = read.settings.model ?? {};
    const kind = kindOfModel(read.settings.model);
    if (kind === 'local') return checkpointNamedIn(read, files);
    if (kind === 'server')
      return planServer({ ...read.settings.model, id, url }, read, { request: {}, problems: [] });
    throw inputError(undefined, `A ${kind} cannot write. Name a chat model.`);
  } catch (thrown) {
    throw new InputError(
      diagnosticsIn(thrown).map((one) => ({ ...one, message: `The writer cannot be used. ${one.message}` })),
    );
  }
}

/** Downloads the model, or asks for consent to send it rows, so that no search is wasted on a writer that cannot work. */
export async function openWriter(
  writer: WriterModel,
  { choosing }: TrialPlans,
  services: PredictorServices,
  opening: AskOptions,
): Promise<(work: AskOptions) => Writer> {
  const accept = (classes?: string[]) => {
    if (classes) throw inputError(undefined, `The writer ${writer.id} is a classifier. Name a chat model.`);
  };
  const model =
    writer.kind === 'local'
      ? await services.openModel(writer, { ...opening, accept })
      : services.openServer(writer);
  if (writer.kind === 'server') {
    await services.requireFileConsent([...choosing.prompt.sentFiles, ...sourcesOf(choosing)], writer);
    await model.load(opening);
  }
  return (work) => async (requests, seed) => {
    const prompts = requests.map((content) => [{ role: 'user' as const, content }]);
    const thinking = writer.kind === 'local' ? false : undefined;
    const decoding = { maxTokens: mostTokens[writer.kind], temperature, seed, thinking };
    const context = { typicalPrompts: prompts, services, costs: { loadingSeconds: 0 }, work };
    const source = await replySourceFor(model, { decoding, samples: 1 }, context);
    const replies: Awaited<ReturnType<Writer>> = [];
    for await (const results of source(prompts))
      for (const { index, answer } of results) {
        if (answer.kind === 'failed') throw new RunError(`The writer gave no reply: ${answer.reason}`);
        const { text, isCutOff } = answer.replies[0]!;
        replies[index] = { text: withoutThinking(text).text, isCutOff };
      }
    return replies;
  };
}

const sourcesOf = ({ header }: Plan) => header.sources!.map(({ file }) => file);
