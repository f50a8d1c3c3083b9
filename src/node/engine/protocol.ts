import type { TokenCounts } from '../../core/authoring/tokens';
import type { StatesRequest } from '../../core/models/ports';
import type { NearestRequest } from '../../core/predictors/services';
import type { FeatureName, FittingRequest } from '../../core/readout/readout';
import type { BuildRequest } from '../../engine/build/buildModel';
import type { ExportedTask } from '../../engine/checkpoint/exports';
import type { GenerateRequest, Reply, ScoreRequest } from '../../engine/models/chatModel';
import type { ClassifyRequest } from '../../engine/models/classifier';
import type { LoadRequest } from '../../engine/models/load';
import type { Trial } from '../../engine/models/trial';
import type { Scores, Update } from '../../engine/models/updates';
import type { GpuSearch, Library } from '../../engine/runtime/provider';
import type { CountRequest } from '../../engine/models/tokenCounts';

export interface EmbeddingModel {
  checkpoint: string;
  revision: string;
  /** Its vectors go into this store's cache. */
  store: string;
}

/** What the engine's process can be asked, and what it sends while it works. It takes one request at a time. */
export interface Operations {
  /** Sends the share done. */
  build: { request: BuildRequest; update: number };
  findGpu: { request: Library; update: GpuSearch };
  /** Takes the file, and sends the name of its weights. */
  checkGguf: { request: string; update: string };
  checkExport: { request: { checkpoint: string; task: ExportedTask }; update: never };
  nearest: {
    request: NearestRequest & EmbeddingModel;
    update: { done: number; total: number } | { nearest: number[][] };
  };
  embed: { request: EmbeddingModel & { texts: string[] }; update: { done: number; total: number } };
  // These two store nothing, and are for a process that stays.
  vectors: { request: { checkpoint: string; texts: string[] }; update: number[][] };
  nearestKept: { request: NearestRequest & { checkpoint: string }; update: number[][] };
  /** Features are too large for a message, so they come in files. Sends the share done. */
  fitReadouts: {
    request: Omit<FittingRequest, 'features'> & {
      store: string;
      id: string;
      featureFiles: Partial<Record<FeatureName, string>>;
    };
    update: number;
  };
  countTokens: { request: CountRequest; update: TokenCounts };
  load: { request: LoadRequest; update: never };
  // These need a loaded model.
  score: { request: ScoreRequest; update: Update<Scores> };
  /** The states are in base 64. */
  states: { request: StatesRequest; update: Update<{ scores: Scores; states: string }> };
  generate: { request: GenerateRequest; update: Update<Reply[]> };
  classify: { request: ClassifyRequest; update: Update<Scores> };
  tryOut: { request: null; update: Trial };
}

export type Operation = keyof Operations;
export type ModelOperation = 'score' | 'states' | 'generate' | 'classify' | 'tryOut';

export type Request = {
  [Name in Operation]: { kind: Name; request: Operations[Name]['request'] };
}[Operation];
export type ToEngine = Request | { kind: 'cancel' };

export interface Usage {
  /** The process's peak resident memory, in bytes. */
  peakMemory: number;
  /** By the loaded chat model, since it was loaded. */
  computedTokens: number;
}

export type FromEngine =
  | { kind: 'update'; update: unknown }
  | { kind: 'done'; usage: Usage }
  | { kind: 'error'; name: string; message: string; code?: string };
