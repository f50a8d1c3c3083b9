import type { ModelSettings } from '../settings/schema';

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

export type ModelIdentity =
  | LocalIdentity
  | ServerIdentity
  | { kind: 'column'; name: string }
  | { kind: 'baseline'; name: string; trainedOn: number };

export const isPrompted = (model: ModelIdentity): boolean =>
  model.kind === 'server' || (model.kind === 'local' && !model.classes);
