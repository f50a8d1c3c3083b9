import { existsSync, statfsSync } from 'node:fs';
import { totalmem } from 'node:os';
import path from 'node:path';
import { RunError } from '../../core/diagnostics';
import { bytes } from '../../core/format';
import { needsOf, type Shape } from '../../engine/checkpoint/needs';
import type { Weights } from '../../engine/weightFormats';
import { suggestedModels } from './suggestedModels';

// `auto` leaves this share to the editor and the rest of the system.
const memoryKeptFree = 0.3;

/** All of it, not what is free now, so that `auto` chooses the same weights every time. */
export function machineMemory(): number {
  // In a container, this is its limit. Elsewhere it is 0, undefined or huge.
  return Math.min(totalmem(), process.constrainedMemory() || Infinity);
}

/** int8, or int4 where memory is short. Undefined if neither fits. */
export function fittingWeights(shape: Shape, memory: number): Weights | undefined {
  if (needsOf(shape, 'int8').memory <= memory * (1 - memoryKeptFree)) return 'int8';
  return needsOf(shape, 'int4').memory <= memory ? 'int4' : undefined;
}

/** Refuses a model that cannot fit in memory, and says what would. */
export function chooseWeights(name: string, shape: Shape, asked: Weights | 'auto', memory: number): Weights {
  const fitting = fittingWeights(shape, memory);
  const weights = asked === 'auto' ? (fitting ?? 'int4') : asked;
  const needed = needsOf(shape, weights).memory;
  if (needed <= memory) return weights;
  const largest = suggestedModels.findLast((model) => fittingWeights(model.shape, memory) === 'int8');
  const remedy = fitting
    ? `Set model.weights to ${fitting}, which needs about ${bytes(needsOf(shape, fitting).memory)}.`
    : `Choose a smaller model${largest ? `, such as ${largest.id}` : ''}.`;
  throw new RunError(
    `${name} needs about ${bytes(needed)} of memory as ${weights}, and this machine has ${bytes(memory)}. ${remedy}`,
  );
}

/** Refuses to begin writing what cannot fit. `variable` moves `folder` elsewhere. */
export function requireDisk(folder: string, needed: number, what: string, variable: string): void {
  if (needed === 0) return;
  let existing = folder;
  while (!existsSync(existing) && existing !== path.dirname(existing)) existing = path.dirname(existing);
  const { bavail, bsize } = statfsSync(existing);
  if (needed <= bavail * bsize) return;
  throw new RunError(
    `${what} needs ${bytes(needed)} in ${folder}, where ${bytes(bavail * bsize)} is free. Free some space ("assay models" lists what Assay stores), or set ${variable} to a folder on another disk.`,
  );
}
