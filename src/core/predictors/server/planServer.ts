import { inputError } from '../../diagnostics';
import type { ServerModel } from '../../models/ports';
import { quote } from '../../names';
import type { OwnParameters } from '../../prompt/parameters';
import { isSecretName } from '../../prompt/secrets';
import type { ReadSettings } from '../../settings/read';
import type { ModelSettings, Price } from '../../settings/modelSchema';

/** The price changes no reply, so it is in neither the model's key nor its identity. */
export interface PricedServer extends ServerModel {
  price?: Price;
}

export const serverDefaults = { concurrency: 4, timeout: 120 };

/** A server's settings with their defaults, checked against the others. */
export function planServer(
  model: ModelSettings & { id: string; url: string },
  { settings: { answer = {} }, placeOf }: ReadSettings,
  own: OwnParameters,
): PricedServer {
  const { id, url, service, requestsPerMinute, price } = model;
  const { concurrency = serverDefaults.concurrency, timeout = serverDefaults.timeout } = model;
  const request = { ...own.request, ...model.request };
  const secret = Object.keys(request).find(isSecretName);
  if (secret !== undefined)
    throw inputError(
      placeOf('model', 'request', secret),
      `The field ${quote(secret)} would put a key into every run and report. Remove it, and give the key with ASSAY_API_KEY or "Assay: Set API Key".`,
    );
  if ('seed' in request && (answer.samples ?? 1) > 1)
    throw inputError(
      placeOf('model', 'request', 'seed'),
      'With one seed, every sample is the same, so they would always agree. Use answer.seed in place of model.request.seed.',
    );
  const deployment = service && /\/openai\/deployments\/([^/]+)/.exec(new URL(url).pathname)?.[1];
  if (deployment && deployment !== encodeURIComponent(id))
    throw inputError(
      placeOf('model', 'id'),
      `model.id is ${quote(id)}, but model.url names the deployment ${quote(deployment)}. Make them the same, or end model.url before /openai.`,
    );
  // In one order, so that moving a line of the settings keeps the cached replies.
  const fields = Object.entries(request).sort(([a], [b]) => (a < b ? -1 : 1));
  return {
    kind: 'server',
    id,
    url: new URL(url).href.replace(/\/+$/, ''),
    service,
    request: fields.length ? Object.fromEntries(fields) : undefined,
    concurrency,
    requestsPerMinute,
    timeout,
    price,
    isTemperatureGiven: (answer.temperature ?? own.temperature) !== undefined,
  };
}
