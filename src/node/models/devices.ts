import { cpus, hostname } from 'node:os';
import path from 'node:path';
import * as z from 'zod';
import { messageOf, RunError } from '../../core/diagnostics';
import type { Work } from '../../core/work';
import { CheckpointError } from '../../engine/checkpointError';
import type { Trial } from '../../engine/models/trial';
import type { GpuSearch } from '../../engine/runtime/findGpu';
import type { GpuProvider, Provider } from '../../engine/runtime/provider';
import { engineVersion } from '../../engine/version';
import { digest } from '../system/digest';
import { builtFolder, builtModel, discard } from './builtModel';
import type { Checkpoint, ModelHost } from './checkpoint';
import { readNote, writeNote } from './notes';

// In log-probability. A GPU sums in another order, and CUDA rounds products to 19 bits. A fault gives 0.5 and more.
const allowedGap = 0.05;
// A remembered choice is made again after this, in case a GPU or a driver has come since.
const rememberedDays = 30;

const choiceSchema = z.object({
  provider: z.enum(['cpu', 'cuda', 'webgpu']),
  reason: z.string(),
  time: z.number(),
});

/** Chooses the device for one checkpoint, and loads it there. A GPU must show at every load that it computes right. */
export class Devices {
  constructor(
    private readonly checkpoint: Checkpoint,
    private readonly host: ModelHost,
  ) {}

  async choose(asked: 'auto' | 'cpu' | 'gpu', work: Work): Promise<Provider> {
    if (asked === 'cpu') return 'cpu';
    if (asked === 'gpu') {
      const found = await this.findGpu(work);
      if (found.provider) return found.provider;
      throw new RunError(
        `model.device is gpu, but no GPU can be used (${found.reason}). Set it to auto or cpu.`,
      );
    }
    const choice = (await this.recall('this machine')) ?? (await this.recall(this.modelKey));
    return (choice ?? (await this.compare(work))).provider;
  }

  async load(provider: Provider, work: Work): Promise<void> {
    if (provider === 'cpu') {
      await this.loadBuilt(false, 'cpu', work);
      return;
    }
    try {
      await this.loadChecked(provider, work);
    } catch (error) {
      if (work.signal.aborted || error instanceof CheckpointError) throw error;
      await this.remember(this.modelKey, 'cpu', messageOf(error));
      throw new RunError(
        `${messageOf(error)} Nothing was computed on it. With model.device as auto or cpu, the next run uses the CPU.`,
      );
    }
  }

  private async compare(work: Work) {
    const found = await this.findGpu(work);
    if (!found.provider) return this.remember('this machine', 'cpu', found.reason);
    // Building a large model for a software adapter, and trying it there, would take hours.
    if (found.speedUp < 0.5)
      return this.remember('this machine', 'cpu', 'The GPU is far slower than the CPU.');

    let reason = 'The GPU is no faster than the CPU.';
    await this.loadBuilt(false, 'cpu', work);
    const onCpu = await this.tryOut(work);
    try {
      const onGpu = await this.loadChecked(found.provider, work);
      if (onGpu!.seconds < onCpu.seconds)
        return await this.remember(this.modelKey, found.provider, 'It is faster, and agrees.');
    } catch (error) {
      if (work.signal.aborted) throw error;
      reason = messageOf(error);
    }
    this.host.engine.stop();
    await discard(builtFolder(this.checkpoint, true, this.host.locations.cache));
    return this.remember(this.modelKey, 'cpu', reason);
  }

  /** Holds the GPU to what the CPU gives for the very same graph. Undefined if it was loaded, and so checked, already. */
  private async loadChecked(provider: GpuProvider, work: Work): Promise<Trial | undefined> {
    const file = this.noteFile(['reference', this.modelKey]);
    let expected = await readNote(file, z.array(z.number()));
    if (!expected) {
      await this.loadBuilt(true, 'cpu', work);
      expected = (await this.tryOut(work)).logProbabilities;
      await writeNote(file, expected);
    }
    if (!(await this.loadBuilt(true, provider, work))) return undefined;
    try {
      const trial = await this.tryOut(work).catch((error: unknown) => {
        // The CPU has run this graph, so the checkpoint is not at fault.
        throw error instanceof CheckpointError
          ? new RunError(`The GPU (${provider}) gives results that are not numbers.`)
          : error;
      });
      const gap = Math.max(
        ...expected.map((value, i) => Math.abs(value - (trial.logProbabilities[i] ?? Infinity))),
      );
      if (gap <= allowedGap) return trial;
      throw new RunError(
        `The GPU (${provider}) gives wrong results: a log-probability differs from the CPU's by ${gap.toPrecision(2)}.`,
      );
    } catch (error) {
      this.host.engine.stop();
      throw error;
    }
  }

  /** Says whether it had to be loaded. */
  private async loadBuilt(forGpu: boolean, provider: Provider, work: Work): Promise<boolean> {
    const built = await builtModel(this.checkpoint, forGpu, this.host, work);
    const onStart = () => work.onActivity({ title: `Loading ${this.checkpoint.name}` });
    return this.host.engine.load(
      { checkpoint: this.checkpoint.folder, built, provider },
      work.signal,
      onStart,
    );
  }

  private async tryOut(work: Work): Promise<Trial> {
    work.onActivity({ title: 'Checking the GPU against the CPU' });
    let trial: Trial | undefined;
    for await (trial of this.host.engine.ask('tryOut', null, work.signal));
    return trial!;
  }

  private async findGpu(work: Work): Promise<GpuSearch> {
    work.onActivity({ title: 'Looking for a GPU' });
    try {
      return (await this.host.engine.alone('findGpu', null, work.signal))!;
    } catch (error) {
      if (work.signal.aborted) throw error;
      return { provider: null, reason: 'its driver stopped the engine' };
    }
  }

  private get modelKey(): string {
    return `${this.checkpoint.revision} ${this.checkpoint.weights}`;
  }

  /** A home folder may be shared by several machines. */
  private noteFile(key: unknown): string {
    const machine = [
      hostname(),
      cpus()[0]?.model,
      process.env.VK_ICD_FILENAMES,
      process.env.CUDA_VISIBLE_DEVICES,
    ];
    return path.join(this.host.locations.cache, 'devices', `${digest([key, machine, engineVersion])}.json`);
  }

  private async recall(key: string) {
    const choice = await readNote(this.noteFile(key), choiceSchema);
    const isCurrent =
      choice && (choice.provider !== 'cpu' || Date.now() - choice.time < rememberedDays * 86_400_000);
    return isCurrent ? choice : undefined;
  }

  private async remember(key: string, provider: Provider, reason: string) {
    const choice = { provider, reason, time: Date.now() };
    await writeNote(this.noteFile(key), choice);
    return choice;
  }
}
