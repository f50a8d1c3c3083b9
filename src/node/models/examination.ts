import { messageOf } from '../../core/diagnostics';
import type { Work } from '../../core/work';
import type { GpuSearch, Provider } from '../../engine/runtime/provider';
import type { ModelHost } from './checkpoint';
import { GpuCheck } from './gpuCheck';
import type { Runnable } from './runnable';

/** One way of loading a model, tried on the fixed rows. The CPU's has no `gap`, since the others are held to it. */
export interface TriedWay {
  device: Provider;
  way: string;
  seconds?: number;
  /** The largest difference from the CPU in a log-probability. */
  gap?: number;
  allowed?: number;
  agrees?: boolean;
  error?: string;
}

export async function tryOnCpu(model: Runnable, host: ModelHost, work: Work): Promise<TriedWay> {
  const check = new GpuCheck(model, host, work);
  await check.load(await model.onCpu(work));
  return { device: 'cpu', way: model.weights, seconds: (await check.tryOut()).seconds };
}

/** Every way of loading it on the GPU, where a run stops at the first that agrees. */
export async function* tryOnGpu(
  model: Runnable,
  found: GpuSearch,
  host: ModelHost,
  work: Work,
): AsyncGenerator<TriedWay> {
  if (!model.gpu || !found.provider) return;
  const check = new GpuCheck(model, host, work);
  await check.reference();
  for (const { name: way, request, isExact } of await model.gpu.loads(found.provider, work)) {
    try {
      await check.load(request);
      yield { device: found.provider, way, ...(await check.compare(isExact)) };
    } catch (error) {
      if (work.signal.aborted) throw error;
      yield { device: found.provider, way, agrees: false, error: messageOf(error) };
    } finally {
      host.engine.stop();
    }
  }
}
