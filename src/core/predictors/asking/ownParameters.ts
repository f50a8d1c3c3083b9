import { diagnosticsIn, error, type DiagnosticDetail } from '../../diagnostics';
import { wireValue, type OwnParameters, type Parameter } from '../../prompt/parameters';
import type { Prompt } from '../../prompt/prompty';
import type { ReadSettings } from '../../settings/read';
import type { TaskShape } from '../../tasks/task';
import type { PredictorTraits } from '../predictor';
import { isGenerated } from './planAnswer';

// A label's probability does not depend on how a reply would be drawn or where it would end.
const aboutSampling = /^(top_p|top_k|min_p|seed)$/;
const aboutDecoding = /^(temperature|max_tokens|stop|frequency_penalty|presence_penalty|repetition_penalty)$/;

interface Circumstances {
  predictor: PredictorTraits;
  shape: TaskShape;
  /** The task's fields hold a reply to all that `response_format` asks for. */
  holdsSchema: boolean;
  include: (path: string) => string;
}

export function planParameters(
  prompt: Prompt,
  { settings }: ReadSettings,
  { predictor, shape, holdsSchema, include }: Circumstances,
): OwnParameters {
  const { model, answer = {} } = settings;
  const own: OwnParameters = { request: {}, problems: [] };
  if (!model || predictor.reads !== 'prompt') return own;
  const generates = isGenerated(settings, predictor, shape) || answer.reason !== undefined;
  const isVote = (answer.samples ?? 1) > 1;
  const refuse = ({ place, setting }: Parameter, cause: string, detail?: DiagnosticDetail) =>
    own.problems.push(error(place, `${setting} ${cause}`, detail));
  const numberIn = (name: string, isValid: (value: number) => boolean, kind: string) => {
    const parameter = generates ? prompt.parameters.get(name) : undefined;
    if (!parameter) return undefined;
    const value = /^(number|string)$/.test(typeof parameter.value) ? Number(parameter.value) : NaN;
    if (isValid(value)) return value;
    refuse(parameter, `must be ${kind}. Write one, or set it under metadata.assay.answer.`);
    return undefined;
  };
  if (answer.maxTokens === undefined)
    own.maxTokens = numberIn(
      'max_tokens',
      (value) => Number.isInteger(value) && value >= 1 && value <= 100_000,
      'a whole number from 1 to 100,000',
    );
  if (answer.temperature === undefined)
    own.temperature = numberIn('temperature', (value) => value >= 0 && value <= 5, 'a number from 0 to 5');
  // A vote is Assay's own addition, and needs samples that differ.
  if (isVote && own.temperature === 0) own.temperature = undefined;

  const isSampled = generates && (answer.temperature ?? own.temperature ?? Number(isVote)) > 0;
  for (const [name, parameter] of prompt.parameters) {
    if (
      name === 'temperature' ||
      name === 'max_tokens' ||
      (name === 'seed' && (isVote || answer.seed !== undefined))
    )
      continue;
    if (!predictor.takesParameters) {
      const hasEffect = aboutSampling.test(name)
        ? isSampled && name !== 'seed'
        : generates || !aboutDecoding.test(name);
      if (hasEffect && !(holdsSchema && name === 'response_format'))
        refuse(
          parameter,
          'changes the reply, and a model that runs on this machine cannot follow it. Evaluate on a server, with model.url, or remove it to measure the prompt without it.',
        );
    } else if (!(name in (model.request ?? {}))) {
      try {
        own.request[name] = wireValue(name, parameter, include);
        if (own.request[name] === undefined)
          refuse(
            parameter,
            'has a tool that is not a function, which Assay cannot offer the model. Remove it.',
          );
      } catch (thrown) {
        const { message, detail } = diagnosticsIn(thrown)[0]!;
        refuse(parameter, `cannot be sent. ${message}`, { code: 'unreadableInclude', cause: detail });
      }
    }
  }
  return own;
}
