import type * as z from 'zod';
import { group, number, oneOf, text, trueOrFalse, wholeNumber } from './kinds';
import { urlFault } from './origins';
import { requestFields } from './requestFields';

export const keysOfModel = {
  local: ['id', 'revision', 'weights', 'device'],
  server: ['id', 'url', 'service', 'request', 'concurrency', 'requestsPerMinute', 'timeout', 'price'],
  baseline: ['baseline'],
  column: ['column', 'relabel'],
};

export function kindOfModel({
  column,
  baseline,
  url,
}: Partial<Record<'column' | 'baseline' | 'url', unknown>> = {}) {
  return column ? 'column' : baseline ? 'baseline' : url ? 'server' : 'local';
}

const dollars = number(
  (value) => value >= 0,
  'must be the dollars for a million tokens, with no sign, as in 0.15',
);

const priceSchema = group({
  input: dollars.describe('The price of a million input tokens, in US dollars.'),
  output: dollars.describe('The price of a million output tokens, in US dollars. Thinking counts as output.'),
});

export const modelSchema = group({
  id: text
    .optional()
    .describe(
      "The model's Hugging Face id, as in `org/name`, or the path of its folder. For a GGUF model, write `org/name:Q4_K_M` or the path of the file. With `model.url`, it is the model's name on that server.",
    ),
  revision: text
    .optional()
    .describe('The branch, tag or commit of the model on Hugging Face. By default, `main`.'),
  weights: oneOf(['auto', 'int8', 'int4', 'float32'])
    .optional()
    .describe(
      "The precision of a local model's weights: `int8`, `int4` or `float32`. The default, `auto`, uses `int8`, or `int4` if memory is short.",
    ),
  device: oneOf(['auto', 'cpu', 'gpu'])
    .optional()
    .describe(
      'Where a local model runs: `cpu` or `gpu`. With `gpu`, the run fails if no GPU can be used. The default, `auto`, uses a GPU if it is faster than the CPU and gives the same results.',
    ),
  url: text
    .optional()
    .describe(
      'The address of a server with an OpenAI-compatible chat API, as in `http://localhost:8000/v1`.',
    ),
  service: oneOf(['azure'])
    .optional()
    .describe(
      "Set it to `azure` for Azure OpenAI. `model.url` is then the resource's endpoint, and `model.id` is the deployment. Assay sends the key in the `api-key` header.",
    ),
  request: requestFields
    .optional()
    .describe(
      'Extra fields to send in each request to a server, as in `{ reasoning_effort: low, top_p: 0.9 }`. If you change them, Assay asks about the rows again.',
    ),
  concurrency: wholeNumber(1, 1024)
    .optional()
    .describe('How many requests Assay sends to a server at a time. By default, 4.'),
  requestsPerMinute: number((value) => value > 0, 'must be a number above 0')
    .optional()
    .describe('The most requests that Assay sends to a server in a minute. It spaces them evenly.'),
  timeout: wholeNumber(1, 86_400)
    .optional()
    .describe("How many seconds to wait for a server's reply. By default, 120."),
  price: priceSchema
    .optional()
    .describe(
      "The server's price in US dollars for a million tokens, as in `{ input: 0.15, output: 0.6 }`. Estimates, runs and studies then show the cost. Changing the price keeps the cached replies.",
    ),
  baseline: oneOf(['majority', 'tfidf', 'embedding'])
    .optional()
    .describe(
      'Evaluates a simple baseline instead of a model. `majority` always gives the commonest label. `tfidf` learns from the words of the text, and `embedding` from its sentence embedding. A baseline is trained on the rows that examples come from.',
    ),
  column: text
    .optional()
    .describe(
      'A column of the dataset that already holds predictions. Assay evaluates those instead of a model.',
    ),
  relabel: trueOrFalse
    .optional()
    .describe(
      'Says how the predictions in `model.column` are written. Use `true` if they are written like the gold, so that `data.relabel` applies to them. Use `false` if they are already labels. Assay asks for this setting only when a prediction could be read both ways.',
    ),
}).superRefine((model, context) => {
  const given = Object.entries<unknown>(model).flatMap(([key, value]) => (value === undefined ? [] : key));
  const kind = kindOfModel(model);
  const stray = given.find((key) => !keysOfModel[kind].includes(key));
  const fault = model.url === undefined ? undefined : urlFault(model.url, model.service);
  const report = (message: string, ...path: string[]) => context.addIssue({ code: 'custom', message, path });
  if (stray) report(`is not a setting of a ${kind === 'local' ? 'local model' : kind}. Remove it`, stray);
  else if (!given.includes(keysOfModel[kind][0]!))
    report(
      kind === 'server'
        ? "needs an id: the model's name on that server"
        : 'needs an id, a baseline or a column',
    );
  else if (fault) report(fault, 'url');
});

export type ModelSettings = z.infer<typeof modelSchema>;
export type Price = z.infer<typeof priceSchema>;
