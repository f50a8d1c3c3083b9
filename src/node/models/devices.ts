import * as z from 'zod';
import { messageOf, RunError } from '../../core/diagnostics';
import { bytes } from '../../core/format';
import type { Work } from '../../core/work';
import { CheckpointError } from '../../engine/checkpointError';
import { providers, type FoundGpu, type GpuProvider, type Provider } from '../../engine/runtime/provider';
import type { ModelHost } from './checkpoint';
import { findGpu, GpuCheck } from './gpuCheck';
import { machineNote } from './machineNotes';
import { readNote, writeNote } from './notes';
import type { Runnable } from './runnable';

// A choice of the CPU is made again after this, in case a GPU or a driver has come since.
const rememberedDays = 30;

const choiceSchema = z.object({
  provider: z.enum(providers),
  /** The GPU's, in bytes, if it is known. */
  memory: z.number().optional(),
  reason: z.string(),
  time: z.number(),
});
type Choice = z.infer<typeof choiceSchema>;

/** Where a model runs. It may have other weights there than on the CPU. */
interface Placement {
  provider: Provider;
  model: Runnable;
}

/** Chooses the device for one model, and loads it there. A GPU must show at every load that it computes right. */
export class Devices {
  constructor(
    private readonly model: Runnable,
    private readonly host: ModelHost,
  ) {}

  async choose(asked: 'auto' | 'cpu' | 'gpu', work: Work): Promise<Placement> {
    const { model } = this;
    const onCpu = { provider: 'cpu', model } as const;
    if (asked === 'cpu' || !model.gpu) return onCpu;
    if (asked === 'gpu') return this.requireGpu(work);
    const { provider, memory = Infinity } =
      (await this.recall(model.gpu.library)) ??
      (await this.recall(this.modelKey)) ??
      (await this.compare(work));
    const fitted = provider !== 'cpu' && model.gpu.fittedTo(memory);
    return fitted ? { provider, model: fitted } : onCpu;
  }

  async load({ provider, model }: Placement, work: Work): Promise<void> {
    if (provider === 'cpu') {
      await new GpuCheck(model, this.host, work).load(await model.onCpu(work));
      return;
    }
    try {
      await this.loadChecked(model, provider, work);
    } catch (error) {
      if (work.signal.aborted || error instanceof CheckpointError) throw error;
      await this.remember(this.modelKey, 'cpu', messageOf(error));
      throw new RunError(
        `${messageOf(error)} Nothing was computed on it. With model.device as auto or cpu, the next run uses the CPU.`,
      );
    }
  }

  private async requireGpu(work: Work): Promise<Placement> {
    const { gpu, name } = this.model;
    const found = await findGpu(gpu!.library, this.host, work);
    if (!found.provider)
      throw new RunError(
        `model.device is gpu, but no GPU can be used (${found.reason}). Set it to auto or cpu.`,
      );
    const memory = await this.memoryOf(found, work);
    const model = gpu!.fittedTo(memory ?? Infinity);
    if (model) return { provider: found.provider, model };
    throw new RunError(
      `${name} does not fit in the GPU's ${bytes(memory!)}. Choose smaller weights or a smaller model, or set model.device to auto.`,
    );
  }

  private async compare(work: Work): Promise<Choice> {
    const gpu = this.model.gpu!;
    const found = await findGpu(gpu.library, this.host, work);
    if (!found.provider) return this.remember(gpu.library, 'cpu', found.reason);
    // Building a large model for a software adapter, and trying it there, would take hours.
    if (found.products && found.products.gpu < found.products.cpu / 2)
      return this.remember(gpu.library, 'cpu', 'The GPU is far slower than the CPU.');
    const memory = await this.memoryOf(found, work);
    const fitted = gpu.fittedTo(memory ?? Infinity);
    // It is not remembered, since the same model may fit when its weights are left to Assay.
    if (!fitted) return { provider: 'cpu', reason: "It does not fit in the GPU's memory.", time: Date.now() };

    let reason = 'The GPU is no faster than the CPU.';
    const check = new GpuCheck(this.model, this.host, work);
    await check.load(await this.model.onCpu(work));
    const onCpu = await check.tryOut();
    try {
      if ((await this.loadChecked(fitted, found.provider, work))! < onCpu.seconds)
        return await this.remember(this.modelKey, found.provider, 'It is faster, and agrees.', memory);
    } catch (error) {
      if (work.signal.aborted) throw error;
      reason = messageOf(error);
    }
    this.host.engine.stop();
    await fitted.gpu!.discardBuild();
    return this.remember(this.modelKey, 'cpu', reason);
  }

  /** ONNX Runtime does not tell a GPU's memory, and llama.cpp does. */
  private async memoryOf(found: FoundGpu, work: Work): Promise<number | undefined> {
    const told = found.memory === undefined ? await findGpu('llama.cpp', this.host, work) : found;
    return told.provider ? told.memory : undefined;
  }

  /** Loads in the fastest way that agrees with the CPU, and gives the trial's seconds. Undefined if it was loaded, and so checked, already. */
  private async loadChecked(model: Runnable, provider: GpuProvider, work: Work): Promise<number | undefined> {
    const check = new GpuCheck(model, this.host, work);
    await check.reference();
    const loads = await model.gpu!.loads(provider, work);
    // Trying a faster way again would unload the one that is warm.
    const note = machineNote(this.host.locations.cache, 'way', model.revision, model.weights);
    const first = (await readNote(note, z.int())) ?? 0;
    let fault: unknown;
    for (const [way, { request, isExact }] of [...loads.entries()].slice(first)) {
      try {
        if (!(await check.load(request))) return undefined;
        const { gap, agrees, seconds } = await check.compare(isExact);
        if (!agrees)
          throw new RunError(
            `The GPU (${provider}) gives wrong results: a log-probability differs from the CPU's by ${gap.toPrecision(2)}.`,
          );
        await writeNote(note, way);
        return seconds;
      } catch (error) {
        this.host.engine.stop();
        if (work.signal.aborted) throw error;
        fault = error;
      }
    }
    await writeNote(note, 0);
    throw new RunError(messageOf(fault));
  }

  private get modelKey(): string {
    return `${this.model.revision} ${this.model.weights}`;
  }

  private async recall(key: string): Promise<Choice | undefined> {
    const choice = await readNote(machineNote(this.host.locations.cache, key), choiceSchema);
    const isCurrent =
      choice && (choice.provider !== 'cpu' || Date.now() - choice.time < rememberedDays * 86_400_000);
    return isCurrent ? choice : undefined;
  }

  private async remember(key: string, provider: Provider, reason: string, memory?: number): Promise<Choice> {
    const choice = { provider, memory, reason, time: Date.now() };
    await writeNote(machineNote(this.host.locations.cache, key), choice);
    return choice;
  }
}
