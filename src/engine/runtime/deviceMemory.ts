import { Graph } from './onnxGraph';
import { openSession } from './session';
import type { Feeds } from './tensors';

/** Copies tensors to a device, for use in many calls. The copies must be disposed of, and never read. */
export type Uploader = (feeds: Feeds) => Promise<Feeds>;

export async function webGpuUploader(): Promise<Uploader> {
  const graph = new Graph();
  graph.output('copy', graph.input('original', 'float32', ['slots', 'heads', 'width']));
  const session = await openSession(graph.encode(), 'webgpu', { preferredOutputLocation: 'gpu-buffer' });
  return async (feeds) => {
    const copies: Feeds = {};
    for (const [name, original] of Object.entries(feeds))
      copies[name] = (await session.run({ original })).copy!;
    return copies;
  };
}
