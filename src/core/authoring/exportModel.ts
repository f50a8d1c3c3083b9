import { isMap, type Document } from 'yaml';
import type { Label } from '../data/labels';
import type { AnswerPlan } from '../models/answer';
import type { ModelSettings } from '../settings/modelSchema';

// The part of an exported prompt that says how the model was asked, and how its reply became a label.

// Only Assay reads these, and other tools may refuse them.
const assayKeys = [
  'revision',
  'weights',
  'device',
  'url',
  'service',
  'request',
  'concurrency',
  'requestsPerMinute',
  'timeout',
  'price',
];
const otherModelKeys = ['provider', 'connection', 'configuration'];
const tokenLimits = [
  'max_tokens',
  'max_completion_tokens',
  'max_output_tokens',
  'maxTokens',
  'maxOutputTokens',
];

/** Writes the model and its parameters, in the form of the file's own version of Prompty. */
export function writeModel(
  document: Document,
  { id, request = {} }: ModelSettings,
  { generate }: AnswerPlan,
): void {
  if (id === undefined) return;
  const given = document.get('model');
  if (!isMap(given)) document.set('model', document.createNode({ id }));
  else if (given.get('id') !== id) {
    for (const key of otherModelKeys) given.delete(key);
    given.set('id', id);
  }
  for (const key of assayKeys) document.deleteIn(['model', key]);

  const hasAny = (...keys: string[]) => keys.some((key) => document.hasIn(['model', key]));
  const isFirstVersion =
    !hasAny('options') && (hasAny('parameters', 'api', 'configuration') || isMap(document.get('inputs')));
  const group = ['model', isFirstVersion ? 'parameters' : 'options'];
  if (!isMap(document.getIn(group))) document.setIn(group, document.createNode({}));
  // Scoring takes the likeliest label, as a temperature of 0 does.
  document.setIn([...group, 'temperature'], generate?.decoding.temperature ?? 0);
  if (generate) {
    const written = tokenLimits.find((key) => document.hasIn([...group, key]));
    document.setIn(
      [...group, written ?? (isFirstVersion ? 'max_tokens' : 'maxOutputTokens')],
      generate.decoding.maxTokens,
    );
  }
  const extra = isFirstVersion ? group : [...group, 'additionalProperties'];
  for (const [key, value] of Object.entries(request))
    document.setIn([...extra, key], document.createNode(value));
}

/** How a reply became a label, which no Prompty tool does by itself. */
export function readingOf(labels: Label[], { generate, unparsed }: AnswerPlan) {
  const { pattern, field, samples = 1, rowsPerRequest, decoding } = generate ?? {};
  return {
    answers: new Map(labels.flatMap(({ name, answers }) => answers.map((answer) => [answer, name] as const))),
    pattern,
    field,
    unparsed,
    samples: samples > 1 ? samples : undefined,
    rowsPerRequest,
    thinking: decoding?.thinking,
  };
}
