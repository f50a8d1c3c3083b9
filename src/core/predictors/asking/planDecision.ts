import * as z from 'zod';
import { labelMatcher, requireLabel } from '../../data/labels';
import { inputError } from '../../diagnostics';
import type { AnswerPlan, ThresholdRule } from '../../models/answer';
import { quote, unknownName } from '../../names';
import type { ReadSettings } from '../../settings/read';
import type { Settings } from '../../settings/schema';
import { hasOneLabel, type TaskShape } from '../../tasks/task';
import type { PredictorTraits } from '../predictor';

// The settings that turn probabilities into a decision: thresholds, and `unsure`.

const share = z.string().regex(/\d/).transform(Number).pipe(z.number().min(0).max(1));
const rule: z.ZodType<ThresholdRule> = z.union([
  share,
  z.literal('best'),
  z.strictObject({ precision: share }),
  z.strictObject({ recall: share }),
]);
const map = z.record(z.string(), z.unknown());

export function asksToFitThresholds({ answer: { threshold } = {} }: Settings): boolean {
  const rules = rule.safeParse(threshold).success
    ? [threshold]
    : Object.values(map.safeParse(threshold).data ?? {});
  return rules.some((one) => one !== undefined && !share.safeParse(one).success);
}

/** `asked` is how the model is asked, which decides whether there are probabilities. */
export function planDecision(
  read: ReadSettings,
  shape: TaskShape,
  predictor: PredictorTraits,
  asked: AnswerPlan,
): Pick<AnswerPlan, 'thresholds' | 'unsure'> {
  const { settings, placeOf } = read;
  const { generate } = asked;
  const isVote = (generate?.samples ?? 1) > 1;
  // A server may report the probabilities of a label's first token.
  const isWeighed = !predictor.scores && hasOneLabel(shape) && !isVote && !generate?.rowsPerRequest;
  const hasProbabilities =
    predictor.fitsReadout === true || (predictor.reads === 'prompt' && (!generate || isWeighed));
  const hasConfidence =
    hasProbabilities || isVote || (predictor.scores === true && generate?.decoding.form !== undefined);
  const thresholds = settings.answer?.threshold === undefined ? undefined : thresholdsIn(read, shape);
  const remedy =
    predictor.reads === 'prompt'
      ? 'Use a local model that scores the labels, or set learn: true'
      : 'Use a model, or set model.baseline to embedding';
  if (settings.model && thresholds && !hasProbabilities)
    throw inputError(
      placeOf('answer', 'threshold'),
      `A threshold needs each label's probability, and these answers have none. ${remedy}, or remove answer.threshold.`,
    );
  if (settings.model && settings.unsure && !hasConfidence)
    throw inputError(
      placeOf('unsure'),
      `unsure needs a confidence, and these answers have none. ${predictor.reads === 'prompt' ? 'Let several replies vote, with answer.samples' : remedy}, or remove unsure.`,
    );
  if (asked.calibrate && asksToFitThresholds(settings))
    throw inputError(
      placeOf('answer', 'calibrate'),
      "A fitted threshold corrects the model's bias by itself. Remove answer.calibrate.",
    );
  return { ...(thresholds && { thresholds }), ...(settings.unsure && { unsure: settings.unsure.below }) };
}

function thresholdsIn({ settings, placeOf }: ReadSettings, shape: TaskShape): AnswerPlan['thresholds'] {
  const { labels } = shape;
  const [given, place] = [settings.answer!.threshold, placeOf('answer', 'threshold')];
  if (labels.length === 0)
    throw inputError(place, 'A threshold is for a label, and this task has none. Remove answer.threshold.');
  if (hasOneLabel(shape) && settings.positive === undefined)
    throw inputError(
      place,
      `A threshold is for one label. Name it, as in "positive: ${labels.at(-1)!.name}".`,
      {
        code: 'unsettled',
        choices: labels
          .slice(0, 8)
          .map(({ name }) => ({ title: `Use it for ${quote(name)}`, setting: ['positive'], value: name })),
      },
    );
  const names = hasOneLabel(shape)
    ? [requireLabel(labels, settings.positive!, placeOf('positive'))]
    : labels.map(({ name }) => name);
  const ruleOf = (value: unknown, ...path: string[]) => {
    const found = rule.safeParse(value);
    if (found.success) return found.data;
    throw inputError(
      placeOf('answer', 'threshold', ...path),
      'A threshold must be a probability from 0 to 1, "best", or a target to reach, as in { recall: 0.95 } or { precision: 0.9 }.',
    );
  };
  const match = labelMatcher(labels);
  const entries = Object.entries(map.safeParse(given).data ?? {}).filter(([, value]) => value !== undefined);
  if (entries.every(([key]) => /^(precision|recall)$/.test(key) && match(key) === undefined))
    return names.map((label) => ({
      label,
      rule: ruleOf(Object.keys(map.safeParse(given).data ?? {}).length ? Object.fromEntries(entries) : given),
    }));
  return entries.map(([key, value]) => {
    const label = match(key);
    if (label !== undefined && names.includes(label)) return { label, rule: ruleOf(value, key) };
    throw inputError(
      placeOf('answer', 'threshold', key),
      ...unknownName(
        `answer.threshold cannot have ${quote(key)}.`,
        key,
        ['precision', 'recall', ...names],
        'choices',
      ),
    );
  });
}
