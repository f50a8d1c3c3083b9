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
  /** Whether no request may be made of the hub. */
  isOffline: boolean;
  /** Where `hf auth login` saves its token. Undefined if the user has asked that it is not sent. */
  tokenFile: string | undefined;
}

/** The variables are read as Python's huggingface_hub reads them. */
export function modelLocations(env: NodeJS.ProcessEnv): ModelLocations {
  const given = (name: string) => (env[name] === '' ? undefined : env[name]);
  const givenPath = (name: string) => given(name)?.replace(/^~(?=$|[\\/])/, () => homedir());
  const hubHome =
    givenPath('HF_HOME') ??
    path.join(givenPath('XDG_CACHE_HOME') ?? path.join(homedir(), '.cache'), 'huggingface');
  return {
    cache: path.resolve(given('ASSAY_CACHE') ?? envPaths('assay', { suffix: '' }).cache),
    hubCache: path.resolve(givenPath('HF_HUB_CACHE') ?? path.join(hubHome, 'hub')),
    endpoint: (given('HF_ENDPOINT') ?? 'https://huggingface.co').replace(/\/+$/, ''),
    isOffline: isOn(given('HF_HUB_OFFLINE') ?? given('TRANSFORMERS_OFFLINE')),
    tokenFile: isOn(env.HF_HUB_DISABLE_IMPLICIT_TOKEN)
      ? undefined
      : path.resolve(givenPath('HF_TOKEN_PATH') ?? path.join(hubHome, 'token')),
  };
}

/** The token for downloads that the environment gives. It comes before the one in `tokenFile`. */
export function hubTokenIn(env: NodeJS.ProcessEnv): string | undefined {
  return isOn(env.HF_HUB_DISABLE_IMPLICIT_TOKEN) ? undefined : env.HF_TOKEN?.trim() || undefined;
}

function isOn(value = ''): boolean {
  return ['1', 'ON', 'YES', 'TRUE'].includes(value.toUpperCase());
}
