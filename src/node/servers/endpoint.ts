import { RunError } from '../../core/diagnostics';
import type { ServerModel } from '../../core/models/ports';
import { howToGiveKey } from './access';
import type { Endpoint } from './post';

/** What differs between makers that share the chat API's requests and replies. */
interface Service {
  /** It has the origin of `model.url`, for which the user gave a key and consent. */
  address(server: ServerModel): string;
  keyHeader(key: string): Record<string, string>;
  remedyForNotFound(server: ServerModel): string;
}

const defaultAzureVersion = '2024-10-21';

const services: Record<NonNullable<ServerModel['service']> | 'openai', Service> = {
  openai: {
    address: ({ url }) => `${url}/chat/completions`,
    keyHeader: (key) => ({ authorization: `Bearer ${key}` }),
    remedyForNotFound: ({ id }) =>
      `Check that model.url ends in /v1, and that the server has the model "${id}".`,
  },
  azure: {
    address({ url, id }) {
      const address = new URL(url);
      const path = address.pathname.replace(/(\/chat\/completions)?\/*$/, '');
      const isVersionless = path.endsWith('/openai/v1');
      const root = path.replace(/\/openai(\/deployments(\/[^/]+)?)?$/, '');
      const base = isVersionless ? path : `${root}/openai/deployments/${encodeURIComponent(id)}`;
      address.pathname = `${base}/chat/completions`;
      if (!isVersionless) address.search ||= `api-version=${defaultAzureVersion}`;
      return address.href;
    },
    keyHeader: (key) => ({ 'api-key': key }),
    remedyForNotFound: ({ id }) =>
      `Check that model.url is the resource's endpoint, and that it has a deployment named "${id}".`,
  },
};

export const serviceOf = ({ service }: ServerModel): Service => services[service ?? 'openai'];

export function endpointOf(server: ServerModel, key: string | undefined): Endpoint {
  const { origin } = new URL(server.url);
  if (key !== undefined && !/^[!-~]+$/.test(key))
    throw new RunError(`The key for ${origin} holds a space or an accented letter. ${howToGiveKey(origin)}`);
  const service = serviceOf(server);
  return {
    url: service.address(server),
    headers: {
      'content-type': 'application/json',
      accept: 'application/json',
      'user-agent': 'Assay',
      ...(key && service.keyHeader(key)),
    },
  };
}
