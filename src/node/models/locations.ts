import { homedir } from 'node:os';
import path from 'node:path';
import envPaths from 'env-paths';

/** Where models are kept and come from. */
export interface ModelLocations {
  /** Assay's own cache, for built models. */
  cache: string;
  /** Hugging Face's standard cache, which Python's libraries share. */
  hubCache: string;
  endpoint: string;
}

export function modelLocations(env: NodeJS.ProcessEnv): ModelLocations {
  const given = (name: string) => (env[name] === '' ? undefined : env[name]);
  const hubHome =
    given('HF_HOME') ?? path.join(given('XDG_CACHE_HOME') ?? path.join(homedir(), '.cache'), 'huggingface');
  return {
    cache: path.resolve(given('ASSAY_CACHE') ?? envPaths('assay', { suffix: '' }).cache),
    hubCache: path.resolve(given('HF_HUB_CACHE') ?? path.join(hubHome, 'hub')),
    endpoint: (given('HF_ENDPOINT') ?? 'https://huggingface.co').replace(/\/+$/, ''),
  };
}
