import { InputError } from '../../diagnostics';
import { baseName } from '../../format';
import { repliesOf } from '../../models/answer';
import type { ServerIdentity } from '../../models/identity';
import type { ServerModel } from '../../models/ports';
import { hasOneLabel } from '../../tasks/task';
import type { Message } from '../../template/messages';
import { chatProblemsOf } from '../asking/chatProblems';
import { openGenerated } from '../asking/generated';
import { withNearest } from '../asking/nearest';
import { openReasoned, type ReasoningOf } from '../asking/reasoned';
import type { Predictor } from '../predictor';
import { cautionsOnReplies } from './cautions';
import { planServer } from './planServer';

/** A model behind OpenAI's chat API, whose replies are read. */
export const serverPredictor: Predictor<ServerModel, ServerIdentity> = {
  reads: 'prompt',
  takesParameters: true,

  plan(input) {
    const { read, bound } = input;
    const { id = '', url = '' } = read.settings.model!;
    const model = planServer({ ...read.settings.model, id, url }, read, bound.parameters);
    const problems = chatProblemsOf(input);
    if (problems.length) throw new InputError(problems);
    return { model };
  },

  keyOf: ({ url, id, service, request }) => [url, id, service, request],

  identityOf: ({ id, url, service, request }) => ({ kind: 'server', name: id, url, service, request }),

  async open(plan, services, options) {
    await services.requireFileConsent(plan.prompt.sentFiles, plan.model);
    const prompt = await withNearest(plan.prompt, plan.rows, services, options);
    const [asked, model] = [{ ...plan, prompt }, services.openServer(plan.model)];
    const answers = prompt.labels.map((label) => label.answers[0]!).join(', ');
    const question = hasOneLabel(prompt)
      ? `Now reply with your answer alone, one of: ${answers}.`
      : `Now list only those that apply, with commas between them, or write "none": ${answers}.`;
    const turnsAfter = (reasoning: string | undefined): Message[] =>
      reasoning === undefined
        ? []
        : [
            { role: 'assistant', content: reasoning || '…' },
            { role: 'user', content: question },
          ];
    const open = (reasoningOf: ReasoningOf) =>
      openGenerated(asked, model, services, options, (row) => turnsAfter(reasoningOf(row)));
    return openReasoned(asked, { model, open, rowsAtOnce: 8 * plan.model.concurrency }, services, options);
  },

  describe: ({ name, url, request }) => ({
    title: `${name} (at ${[new URL(url).host, ...describeRequest(request)].join(', ')})`,
    shortName: baseName(name),
    fields: { url },
  }),

  cautions: (_, { answers, plan }) => cautionsOnReplies(answers().flatMap(repliesOf), plan),
};

/** A long value, such as a schema, is left out. */
function describeRequest(request: Record<string, unknown> = {}): string[] {
  return Object.entries(request).map(([field, value]) => {
    const text = JSON.stringify(value);
    return text.length > 40 ? field : `${field} ${text}`;
  });
}
