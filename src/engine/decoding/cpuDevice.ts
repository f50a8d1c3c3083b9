import type { InferenceSession } from 'onnxruntime-node';
import type { DecoderSpec } from '../checkpoint/decoderSpec';
import type { Matrix } from '../checkpoint/tensorSource';
import { runGraph } from '../runtime/session';
import { distributionsIn } from '../runtime/tensors';
import type { Device } from './device';
import { packFeeds, trunkFeeds } from './feeds';
import { KeyValueStore } from './keyValueStore';
import type { Openings } from './openings';

export interface DeviceOptions {
  embeddings: Matrix;
  openings: Openings;
  /** The most tokens in one call of the graph. */
  packSize?: number;
}

// For keys and values.
const [runningBytes, idleBytes] = [1.5 * 2 ** 30, 2 ** 27];

export function cpuDevice(
  spec: DecoderSpec,
  session: InferenceSession,
  { embeddings, openings, packSize = 128 }: DeviceOptions,
): Device {
  const stores = { trunk: new KeyValueStore(spec, openings), branches: new KeyValueStore(spec, openings) };
  return {
    ...stores,
    mostRunningTokens: runningBytes / stores.trunk.bytesPerSlot,
    mostIdleTokens: idleBytes / stores.trunk.bytesPerSlot,
    packSize: () => packSize,
    async run(pack, request) {
      const store = stores[request.store];
      const { feeds, bound } = packFeeds(pack, spec, embeddings, { ...request, store });
      const output = await runGraph(
        session,
        { ...feeds, ...trunkFeeds(spec, request.trunkLength, stores.trunk) },
        bound,
      );
      const keysAndValues = spec.layers.flatMap((_, layer) => [
        output(`keys${layer}`),
        output(`values${layer}`),
      ]);
      pack.nodes.forEach((node, i) => {
        if (node.slot === undefined) store.write((node.slot = request.slotFor(node)), keysAndValues, i);
      });
      return {
        output,
        distributions: distributionsIn(output('logProbabilities'), spec.vocabulary, pack.reads.length),
      };
    },
  };
}
