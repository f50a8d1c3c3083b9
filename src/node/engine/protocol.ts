import type { BuildRequest } from '../../engine/build';
import type { ScoreRequest, Scores, Update } from '../../engine/chatModel';

export interface LoadRequest {
  checkpoint: string;
  built: string;
}

/** What the engine's process can be asked, and what it sends while it works. It takes one request at a time. */
export interface Operations {
  build: { request: BuildRequest; update: number };
  load: { request: LoadRequest; update: never };
  score: { request: ScoreRequest; update: Update<Scores> };
}

export type ToEngine =
  | { [Name in keyof Operations]: { kind: Name; request: Operations[Name]['request'] } }[keyof Operations]
  | { kind: 'cancel' };

export interface Usage {
  /** The process's peak resident memory, in bytes. */
  peakMemory: number;
  /** By the loaded model, since it was loaded. */
  computedTokens: number;
}

export type FromEngine =
  | { kind: 'update'; update: unknown }
  | { kind: 'done'; usage: Usage }
  | { kind: 'error'; name: string; message: string; code?: string };
