import * as z from 'zod';
import { RunError } from '../../core/diagnostics';
import type { Work } from '../../core/work';
import { CheckpointError } from '../../engine/checkpointError';
import type { LoadRequest } from '../../engine/models/load';
import type { Trial } from '../../engine/models/trial';
import type { GpuSearch, Library } from '../../engine/runtime/provider';
import type { ModelHost } from './checkpoint';
import { machineNote } from './machineNotes';
import { readNote, writeNote } from './notes';
import type { Runnable } from './runnable';

// In log-probability. A GPU sums in another order, which gives far less than the first. A fault gives more than the second.
const [leastAllowed, mostAllowed] = [0.05, 0.5];
// A GPU that rounds activations may differ by this many times what rounding does to this model on the CPU.
const roundingFactor = 4;

const referenceSchema = z.object({ expected: z.array(z.number()), roundingGap: z.number() });

export async function findGpu(
  library: Library,
  { engine }: Pick<ModelHost, 'engine'>,
  work: Work,
): Promise<GpuSearch> {
  work.onActivity({ title: 'Looking for a GPU' });
  try {
    return (await engine.alone('findGpu', library, work.signal))!;
  } catch (error) {
    if (work.signal.aborted) throw error;
    return { provider: null, reason: 'its driver stopped the engine' };
  }
}

/** Holds a GPU to what the CPU gives for the same weights, on a few fixed rows. */
export class GpuCheck {
  constructor(
    private readonly model: Runnable,
    private readonly host: ModelHost,
    private readonly work: Work,
  ) {}

  /** Says whether it had to be loaded. */
  load(request: LoadRequest): Promise<boolean> {
    const { model, work } = this;
    const how = model.exported ? ' from its own ONNX export, which is the slower path' : '';
    return this.host.engine.load(request, work.signal, () =>
      work.onActivity({ title: `Loading ${model.name}${how}` }),
    );
  }

  async tryOut(): Promise<Trial> {
    this.work.onActivity({ title: 'Comparing the devices on a few rows' });
    let trial: Trial | undefined;
    for await (trial of this.host.engine.ask('tryOut', null, this.work.signal));
    return trial!;
  }

  /** Computed once, which takes the engine. */
  async reference(): Promise<z.infer<typeof referenceSchema>> {
    const { revision, weights, gpu } = this.model;
    const file = machineNote(this.host.locations.cache, 'reference', revision, weights);
    const noted = await readNote(file, referenceSchema);
    if (noted) return noted;
    const results: number[][] = [];
    for (const request of await gpu!.references(this.work)) {
      await this.load(request);
      results.push((await this.tryOut()).logProbabilities);
    }
    const reference = { expected: results[0]!, roundingGap: gapBetween(results[0]!, results.at(-1)!) };
    await writeNote(file, reference);
    return reference;
  }

  /** Tries the loaded model. Call `reference` before loading it. */
  async compare(
    isExact: boolean,
  ): Promise<{ gap: number; allowed: number; agrees: boolean; seconds: number }> {
    const { expected, roundingGap } = await this.reference();
    const { logProbabilities, seconds } = await this.tryOut().catch((error: unknown) => {
      // The CPU has run these weights, so the checkpoint is not at fault.
      throw error instanceof CheckpointError
        ? new RunError('The GPU gives results that are not numbers.')
        : error;
    });
    const allowed = isExact
      ? leastAllowed
      : Math.min(mostAllowed, leastAllowed + roundingFactor * roundingGap);
    const gap = gapBetween(expected, logProbabilities);
    return { gap, allowed, agrees: gap <= allowed, seconds };
  }
}

function gapBetween(expected: number[], given: number[]): number {
  return Math.max(...expected.map((value, i) => Math.abs(value - (given[i] ?? Infinity))));
}
