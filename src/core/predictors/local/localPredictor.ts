import type { Files } from '../../data/files';
import { InputError, inputError } from '../../diagnostics';
import { baseName } from '../../format';
import { isHubId, type LocalIdentity } from '../../models/identity';
import type { LocalModel } from '../../models/ports';
import { quote, quoteAll } from '../../names';
import type { ReadSettings } from '../../settings/read';
import { chatProblemsOf } from '../asking/chatProblems';
import { openGenerated } from '../asking/generated';
import { withNearest } from '../asking/nearest';
import { openReasoned, type ReasoningOf } from '../asking/reasoned';
import { openScored } from '../asking/scored';
import type { Predictor } from '../predictor';
import { questionsFor } from './questions';

// With fewer, each step of generation would have too few tokens to be quick.
const reasoningAtOnce = 32;

/** A checkpoint that the engine runs. Only once it is open is it known to be a chat model or a classifier. */
export const localPredictor: Predictor<LocalModel, LocalIdentity> = {
  reads: 'prompt',
  scores: true,

  plan(input, files) {
    const model = checkpointNamedIn(input.read, files);
    const chatProblems = chatProblemsOf(input);
    if (chatProblems.length && !input.layout.text) throw new InputError(chatProblems);
    return { model, chatProblems };
  },

  keyOf: ({ path, id, revision, weights = 'auto', device = 'auto' }) => [
    path ?? id,
    revision,
    weights,
    device,
  ],

  checkpointOf: (model) => model,

  identityOf: ({ id, revision = '', weights = 'auto', device = 'auto' }) => ({
    kind: 'local',
    name: id,
    revision,
    weights,
    device,
    engine: 0,
  }),

  async open(plan, services, options) {
    const { model, rows, answer } = plan;
    const opened = await services.openModel(model, {
      ...options,
      accept: (classes) => questionsFor(plan, classes),
    });
    const { classes } = opened.identity;
    if (classes) return openScored(rows, questionsFor(plan, classes), opened, services, options);
    const asked = { ...plan, prompt: await withNearest(plan.prompt, rows, services, options) };
    if (answer.generate) return openGenerated(asked, opened, services, options);
    const open = (reasoningOf: ReasoningOf) =>
      openScored(rows, questionsFor(asked, undefined, reasoningOf), opened, services, options);
    return openReasoned(asked, { model: opened, open, rowsAtOnce: reasoningAtOnce }, services, options);
  },

  describe: ({ name, revision, weights, device, classes }) => ({
    title: `${name} (${weights}, ${device})`,
    shortName: baseName(name),
    ignoresPromptAs: classes && 'classifier',
    fields: { revision, weights, device },
  }),

  cautions: ({ classes, exported }, { unparsed }) => [
    ...(classes && unparsed
      ? [
          `The classifier's labels are ${quoteAll(classes)}. A row whose likeliest one matches none of yours is unparsed.`,
        ]
      : []),
    ...(exported
      ? ["This model ran from its repository's own ONNX export, a row at a time. That is the slower path."]
      : []),
  ],
};

export function checkpointNamedIn({ settings, placeOf }: ReadSettings, files: Files): LocalModel {
  if (!settings.model)
    throw inputError(
      placeOf('model'),
      'No model is named. Add one, as in "model: HuggingFaceTB/SmolLM2-360M-Instruct".',
      {
        code: 'noModel',
      },
    );
  const { id = '', revision, weights, device } = settings.model;
  const model = { kind: 'local', id, revision, weights, device, place: placeOf('model', 'id') } as const;
  const path = files.resolve(id, model.place?.file);
  if (files.exists(path)) return { ...model, path };
  if (isHubId(id)) return model;
  throw inputError(
    model.place,
    `The model ${quote(id)} is neither a Hugging Face id, such as HuggingFaceTB/SmolLM2-360M-Instruct, nor a folder or a GGUF file (there is none at ${path}).`,
    { code: 'noModel' },
  );
}
