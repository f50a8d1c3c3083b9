import { requireLabel } from '../../data/labels';
import { inputError, messageOf, warning, type Diagnostic } from '../../diagnostics';
import type { AnswerPlan } from '../../models/answer';
import type { OwnParameters } from '../../prompt/parameters';
import { compilePattern } from '../../replies/pattern';
import type { ReadSettings } from '../../settings/read';
import type { Settings } from '../../settings/schema';
import { taskFor } from '../../tasks/kinds/taskFor';
import { hasOneLabel, type TaskShape } from '../../tasks/task';
import type { PredictorTraits } from '../predictor';
import { planDecision } from './planDecision';

const impliesText = ['maxTokens', 'pattern', 'field', 'samples', 'rowsPerRequest'] as const;
const forText = [...impliesText, 'temperature', 'seed'] as const;
const mostLabelsFinished = 12;
const defaults = { maxTokens: 256, tokensInItem: 32, votingTemperature: 0.7, tokensAfterReasoning: 64 };

export function isGenerated(
  { answer = {} }: Settings,
  { scores }: PredictorTraits,
  shape: TaskShape,
): boolean {
  const thinksAloud = answer.thinking === true && answer.reason === undefined;
  const needsText =
    !scores || !taskFor(shape).scoring || thinksAloud || impliesText.some((key) => answer[key] !== undefined);
  return (answer.mode ?? (needsText ? 'generate' : 'score')) === 'generate';
}

/** The answer settings with their defaults, checked against each other. */
export function planAnswer(
  read: ReadSettings,
  prompt: TaskShape & { parameters: OwnParameters },
  predictor: PredictorTraits,
): { answer: AnswerPlan; warnings: Diagnostic[] } {
  if (predictor.reads === 'prompt') refuseUnfitting(read, prompt, predictor);
  const { answer, warnings } = planAsking(read, prompt, predictor);
  const decision = planDecision(read, prompt, predictor, answer);
  // A threshold can be on a small probability.
  const { onlyLikeliest, ...whole } = answer;
  return { answer: { ...(decision.thresholds ? whole : answer), ...decision }, warnings };
}

/** Settings that have no meaning for this task, or beside reasoning. */
function refuseUnfitting(
  { settings, placeOf }: ReadSettings,
  shape: TaskShape,
  predictor: PredictorTraits,
): void {
  const { answer = {} } = settings;
  const refuse = (key: keyof typeof answer, cause: string, remedy = '') => {
    if (answer[key] !== undefined && answer[key] !== 'none')
      throw inputError(placeOf('answer', key), `answer.${key} ${cause}. Remove it${remedy}.`);
  };
  if (!hasOneLabel(shape)) {
    const cause = 'is for a task with one label a row';
    refuse('unparsed', cause);
    refuse('rowsPerRequest', cause);
    refuse('calibrate', cause, shape.labels.length ? ', and try answer.threshold: best' : '');
  }
  if (!taskFor(shape).scoring) {
    if (answer.mode === 'score') refuse('mode', 'cannot be score, since this answer has to be written');
    refuse(
      'reason',
      'is for labels that are scored after the reasoning',
      shape.fields ? ', and put a first field for it, as in "reason: { label: [] }"' : '',
    );
  }
  if (shape.fields && predictor.scores && answer.thinking)
    refuse(
      'thinking',
      'cannot be used with fields, since a local model must start its reply with the JSON object',
    );
  if (answer.reason === undefined) return;
  const generating = [...impliesText, ...(answer.mode === 'generate' ? (['mode'] as const) : [])];
  for (const key of predictor.scores ? generating : (['samples', 'rowsPerRequest'] as const))
    refuse(key, 'does not go with answer.reason, which takes one answer after the reasoning');
}

function planAsking(
  { settings, placeOf }: ReadSettings,
  prompt: TaskShape & { parameters: OwnParameters },
  predictor: PredictorTraits,
): { answer: AnswerPlan; warnings: Diagnostic[] } {
  const { answer: given = {} } = settings;
  const { labels, parameters: own } = prompt;
  const refusal = (key: string, message: string) => inputError(placeOf('answer', key), message);

  const unparsed =
    given.unparsed === undefined
      ? undefined
      : requireLabel(labels, given.unparsed, placeOf('answer', 'unparsed'));
  if (predictor.reads !== 'prompt' || !settings.model) return { answer: { unparsed }, warnings: [] };

  const reasoning = given.reason !== undefined && {
    reason: {
      ...decodingOf(given.reason, given.temperature ?? own.temperature ?? 0, given.seed),
      thinking: given.thinking,
    },
  };
  if (!isGenerated(settings, predictor, prompt)) {
    if (!predictor.scores)
      throw refusal(
        'mode',
        'A server cannot score whole answers. Remove answer.mode, and Assay reads the label from each reply.',
      );
    if (given.rowsPerRequest)
      throw refusal(
        'mode',
        'A list of answers cannot be scored. Remove answer.mode or answer.rowsPerRequest.',
      );
    if (given.thinking && !reasoning)
      throw refusal(
        'mode',
        'Scoring leaves a model no room to think. Remove answer.mode or answer.thinking.',
      );
    const warnings = (reasoning ? [] : forText).flatMap((key) =>
      given[key] === undefined
        ? []
        : warning(
            placeOf('answer', key),
            `answer.${key} has no effect, since labels are scored. Set answer.mode to generate, or remove it.`,
          ),
    );
    if (given.calibrate === 'batch')
      return { answer: { unparsed, calibrate: 'batch', ...reasoning }, warnings };
    // Calibration and a readout need the small probabilities too.
    const isPruned = hasOneLabel(prompt) && labels.length > mostLabelsFinished && !predictor.fitsReadout;
    return { answer: { unparsed, ...(isPruned && { onlyLikeliest: true }), ...reasoning }, warnings };
  }

  const { samples = 1, seed, pattern, field, thinking, rowsPerRequest } = given;
  const { temperature = own.temperature ?? (samples > 1 ? defaults.votingTemperature : 0) } = given;
  const {
    maxTokens = reasoning
      ? defaults.tokensAfterReasoning
      : (own.maxTokens ?? Math.max(defaults.maxTokens, defaults.tokensInItem * (rowsPerRequest ?? 0))),
  } = given;
  if (given.calibrate === 'batch')
    throw refusal(
      'calibrate',
      'Calibration needs scores, and this prompt generates text. Remove answer.calibrate.',
    );
  if (samples > 1 && temperature === 0)
    throw refusal(
      'temperature',
      'At a temperature of 0 every sample is the same, so they would always agree. Raise it, or remove answer.samples.',
    );
  if (pattern !== undefined && rowsPerRequest)
    throw refusal('pattern', 'A list of answers is read without a pattern. Remove answer.pattern.');
  if (pattern !== undefined && field !== undefined)
    throw refusal('field', 'answer.field and answer.pattern both say where the answer is. Remove one.');
  if (rowsPerRequest && settings.examples?.pick === 'nearest')
    throw refusal(
      'rowsPerRequest',
      'The nearest examples are for one row at a time. Remove answer.rowsPerRequest, or pick them another way.',
    );
  try {
    if (pattern !== undefined) compilePattern(pattern);
  } catch (error) {
    throw refusal(
      'pattern',
      `answer.pattern is not a regular expression: ${messageOf(error).split(': ').at(-1)!}. Correct it.`,
    );
  }
  const form = taskFor(prompt).form?.();
  const decoding = { ...decodingOf(maxTokens, temperature, seed), thinking, ...(form && { form }) };
  return {
    answer: { unparsed, generate: { decoding, samples, pattern, field, rowsPerRequest }, ...reasoning },
    warnings: [],
  };
}

/** At a temperature of 0 the seed changes nothing, and so must not be part of what a reply is cached under. */
function decodingOf(maxTokens: number, temperature: number, seed = 0) {
  return { maxTokens, temperature, seed: temperature === 0 ? 0 : seed };
}
