import type { Pack } from './pack';
import type { TokenNode } from './tokenTree';

/** The keys and values of computed tokens, a slot each. */
export interface TokenStore {
  /** Makes room for `slots`. It may forget those from `kept` on. */
  reserve(slots: number, kept: number): void;
  /** Fills a slot with what the built model holds for a prompt's first token. */
  open(slot: number, token: number): void;
  free(slot: number): void;
  clear(): void;
}

export interface PackRequest {
  /** How many of the trunk's tokens the pack's tokens may follow. */
  trunkLength: number;
  /** Where their own earlier tokens are, and where they go. */
  store: 'trunk' | 'branches';
  /** No slot of that store is used from here on. */
  firstUnused: number;
  slotFor: (node: TokenNode) => number;
  keepsStates: boolean;
  /** The only tokens whose log-probabilities will be looked at. By default, any may be. */
  wanted?: readonly number[];
}

/** Runs a decoder's graph, and keeps keys and values where that graph reads them. */
export interface Device {
  trunk: TokenStore;
  branches: TokenStore;
  /** Of all running tasks, after the trunk. One task always runs, however large. */
  mostRunningTokens: number;
  /** Tokens that no running task needs, but a waiting one will. */
  mostIdleTokens: number;
  /** Tokens in the next call of the graph. */
  packSize(trunkLength: number): number;
  /** Gives each of the pack's nodes a slot. `output` looks up the graph's outputs, and `distributions` has one for each read. */
  run(
    pack: Pack,
    request: PackRequest,
  ): Promise<{ distributions: Float32Array[]; output: (name: string) => Float32Array }>;
}
