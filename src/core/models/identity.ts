import type { ModelSettings } from '../settings/modelSchema';

export interface LocalIdentity {
  kind: 'local';
  name: string;
  /** A commit, or a hash of a folder's contents. */
  revision: string;
  weights: string;
  device: string;
  engine: number;
  /** A classifier's own labels, in the order of its scores. */
  classes?: string[];
  /** It ran from the repository's own ONNX export. */
  exported?: boolean;
}

export interface ServerIdentity {
  kind: 'server';
  name: string;
  url: string;
  service?: ModelSettings['service'];
  /** The user's extra fields. Absent if there are none, since the identity is part of the cache key. */
  request?: Record<string, unknown>;
}

export interface ColumnIdentity {
  kind: 'column';
  name: string;
}

export interface BaselineIdentity {
  kind: 'baseline';
  name: string;
  trainedOn: number;
}

/** A readout on a model's hidden states or answers, or on the embedding alone. */
export interface LearnedIdentity {
  kind: 'learned';
  name: string;
  base?: LocalIdentity | ServerIdentity;
  trainedOn: number;
  /** Set if the evaluated rows were cross-validated. */
  folds?: number;
}

/** What gave a run's answers, as the run stores it. */
export type ModelIdentity =
  LocalIdentity | ServerIdentity | ColumnIdentity | BaselineIdentity | LearnedIdentity;

/** A classifier's own labels. Undefined for any other model. */
export const classesOf = (model: ModelIdentity): string[] | undefined =>
  'classes' in model ? model.classes : undefined;

/** A server's address, with the name that it knows the model by. Undefined for any other model. */
export const addressOf = (model: ModelIdentity): string | undefined =>
  'url' in model ? `${model.url} ${model.name}` : undefined;

/** `org/name`, or `org/name:Q4_K_M` for one of a repository's GGUF files. `folder/name.gguf` is a path. */
export function isHubId(id: string): boolean {
  return /^\w[\w.-]*\/\w[\w.-]*(?:(?<!\.gguf)|:\w[\w.-]*)$/i.test(id);
}

export function partsOfHubId(id: string): { repository: string; tag?: string } {
  const [repository, tag] = id.split(':');
  return { repository: repository!, tag };
}
