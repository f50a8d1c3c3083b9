import { requireLabel, type Label } from '../../data/labels';
import { inputError, messageOf, warning, type Diagnostic } from '../../diagnostics';
import type { AnswerPlan } from '../../models/answer';
import type { OwnParameters } from '../../prompt/parameters';
import { compilePattern } from '../../replies/pattern';
import type { ReadSettings } from '../../settings/read';
import type { Settings } from '../../settings/schema';
import type { PredictorTraits } from '../predictor';

const impliesText = ['maxTokens', 'pattern', 'field', 'samples', 'rowsPerRequest'] as const;
const forText = [...impliesText, 'temperature', 'seed'] as const;
const mostLabelsFinished = 12;
const defaults = { maxTokens: 256, tokensInItem: 32, votingTemperature: 0.7 };

export function isGenerated({ answer = {} }: Settings, { scores }: PredictorTraits): boolean {
  const needsText =
    !scores || answer.thinking === true || impliesText.some((key) => answer[key] !== undefined);
  return (answer.mode ?? (needsText ? 'generate' : 'score')) === 'generate';
}

/** The answer settings with their defaults, checked against each other. `own` are the Prompty file's. */
export function planAnswer(
  { settings, placeOf }: ReadSettings,
  labels: Label[],
  own: Pick<OwnParameters, 'temperature' | 'maxTokens'>,
  predictor: PredictorTraits,
): { answer: AnswerPlan; warnings: Diagnostic[] } {
  const { answer: given = {} } = settings;
  const refusal = (key: string, message: string) => inputError(placeOf('answer', key), message);

  const unparsed =
    given.unparsed === undefined
      ? undefined
      : requireLabel(labels, given.unparsed, placeOf('answer', 'unparsed'));
  if (predictor.reads !== 'prompt' || !settings.model) return { answer: { unparsed }, warnings: [] };

  if (!isGenerated(settings, predictor)) {
    if (!predictor.scores)
      throw refusal(
        'mode',
        'A server cannot score whole answers. Remove answer.mode, and its replies are read.',
      );
    if (given.rowsPerRequest)
      throw refusal(
        'mode',
        'A list of answers cannot be scored. Remove answer.mode or answer.rowsPerRequest.',
      );
    if (given.thinking)
      throw refusal(
        'mode',
        'Scoring leaves a model no room to think. Remove answer.mode or answer.thinking.',
      );
    const warnings = forText.flatMap((key) =>
      given[key] === undefined
        ? []
        : warning(
            placeOf('answer', key),
            `answer.${key} has no effect, since labels are scored. Set answer.mode to generate, or remove it.`,
          ),
    );
    if (given.calibrate === 'batch') return { answer: { unparsed, calibrate: 'batch' }, warnings };
    // Calibration and a readout need the small probabilities too.
    const isPruned = labels.length > mostLabelsFinished && !predictor.fitsReadout;
    return { answer: { unparsed, ...(isPruned && { onlyLikeliest: true }) }, warnings };
  }

  const { samples = 1, seed = 0, pattern, field, thinking, rowsPerRequest } = given;
  const { temperature = own.temperature ?? (samples > 1 ? defaults.votingTemperature : 0) } = given;
  const {
    maxTokens = own.maxTokens ?? Math.max(defaults.maxTokens, defaults.tokensInItem * (rowsPerRequest ?? 0)),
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
  // At a temperature of 0 the seed changes nothing, and so must not be part of what a reply is cached under.
  const decoding = { maxTokens, temperature, seed: temperature === 0 ? 0 : seed, thinking };
  return {
    answer: { unparsed, generate: { decoding, samples, pattern, field, rowsPerRequest } },
    warnings: [],
  };
}
