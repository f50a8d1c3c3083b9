import * as z from 'zod';

const isSetBy = (setting: string) => `Use ${setting} in its place`;
const isReadWhole = 'Assay decides when a reply is streamed. Remove it';
const isNoPlaceForKey = 'Runs store these fields. Give a key with ASSAY_API_KEY or "Assay: Set API Key"';

/** With one of these, a run would not be what its settings say, or would store a secret. */
const reservedFields = new Map([
  ['messages', "The prompt's template gives the messages. Remove it"],
  ['prompt', "The prompt's template gives the messages. Remove it"],
  ['model', isSetBy('model.id')],
  ['models', isSetBy('model.id')],
  ['api_base', isSetBy('model.url')],
  ['base_url', isSetBy('model.url')],
  ['temperature', isSetBy('answer.temperature')],
  ['max_tokens', isSetBy('answer.maxTokens')],
  ['max_completion_tokens', isSetBy('answer.maxTokens')],
  ['n_predict', isSetBy('answer.maxTokens')],
  ['n', isSetBy('answer.samples')],
  ['stream', isReadWhole],
  ['stream_options', isReadWhole],
  ['api_key', isNoPlaceForKey],
  ['extra_headers', isNoPlaceForKey],
  ['extra_body', 'Write its fields directly under model.request'],
]);

/** JSON has no infinity, and a whole number past 2 ** 53 has lost its last digits. */
function isExactInJson(value: unknown): boolean {
  if (typeof value === 'number') return Math.abs(value) <= Number.MAX_SAFE_INTEGER;
  return typeof value !== 'object' || value === null || Object.values(value).every(isExactInJson);
}

/** `model.request`, whose values arrive with YAML's own types. */
export const requestFields = z
  .record(z.string(), z.unknown(), 'must map fields to values, as in { reasoning_effort: low }')
  .superRefine((fields, context) => {
    for (const [name, value] of Object.entries(fields)) {
      const report = (message: string) => context.addIssue({ code: 'custom', path: [name], message });
      if (reservedFields.has(name)) report(`cannot be set here. ${reservedFields.get(name)!}`);
      else if (!isExactInJson(value)) report('holds a number that cannot be sent exactly. Use a smaller one');
    }
  });
