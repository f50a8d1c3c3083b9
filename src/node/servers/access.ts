import type { Agent } from 'node:http';
import { originOf } from '../../core/settings/origins';

/** What the user, and never a file in the workspace, decides about servers. */
export interface ServerAccess {
  keyFor(origin: string): Promise<string | undefined>;
  /** Throws unless rows may be sent to this origin, which is not loopback. */
  requireConsent(origin: string): Promise<void>;
  /** Throws unless the text of these files may be sent to a server, even one on loopback. */
  requireFileConsent(files: string[], origin: string): Promise<void>;
  /** Whether the user has agreed to this origin already. It asks nothing. */
  hasConsent(origin: string): boolean;
  /** The editor has none, since VS Code applies the user's proxy to every request itself. */
  proxyFor?(origin: string): Promise<Agent | undefined>;
}

// Spaces and dedicated endpoints are left out, since anybody can run one.
const huggingFace = [
  'https://router.huggingface.co',
  'https://api-inference.huggingface.co',
  'https://huggingface.co',
];

export function isHuggingFace(origin: string): boolean {
  return huggingFace.includes(origin);
}

/** The one variable whose key an origin may get. */
function keyVariableFor(origin: string, env: NodeJS.ProcessEnv): string | undefined {
  if (env.ASSAY_API_KEY && originOf(env.ASSAY_API_ORIGIN ?? '') === origin) return 'ASSAY_API_KEY';
  if (env.AZURE_OPENAI_API_KEY && originOf(env.AZURE_OPENAI_ENDPOINT ?? '') === origin)
    return 'AZURE_OPENAI_API_KEY';
  if (isHuggingFace(origin)) return 'HF_TOKEN';
  return origin === 'https://api.openai.com' ? 'OPENAI_API_KEY' : undefined;
}

export function keyFromEnvironment(origin: string, env: NodeJS.ProcessEnv): string | undefined {
  const variable = keyVariableFor(origin, env);
  return (variable && env[variable]?.trim()) || undefined;
}

export function howToGiveKey(origin: string): string {
  const variable = keyVariableFor(origin, {}) ?? `ASSAY_API_KEY and ASSAY_API_ORIGIN=${origin}`;
  return `Set ${variable}, or in the editor run "Assay: Set API Key".`;
}
