import { bytes } from '../../core/format';
import { fittingWeights, machineMemory } from './room';
import { suggestedModels, type SuggestedModel } from './suggestedModels';

// They need no token, and have been measured on the example.
const stepsUp = ['HuggingFaceTB/SmolLM2-1.7B-Instruct', 'HuggingFaceTB/SmolLM3-3B'];

const sizeOf = ({ shape }: SuggestedModel) => shape.layerWeights + shape.headWeights;

/** What the best model that fits would cost beside `id`. On a CPU, time goes with the number of weights. */
export function adviceOnLargerModel(id: string, memory = machineMemory()): string | undefined {
  const current = suggestedModels.find((model) => model.id === id);
  const larger = suggestedModels.findLast(
    (model) => stepsUp.includes(model.id) && fittingWeights(model.shape, memory) === 'int8',
  );
  const times = current && larger ? Math.round(sizeOf(larger) / sizeOf(current)) : 0;
  if (times < 2) return undefined;
  return `${larger!.id} is often more accurate. It takes about ${times} times as long on a CPU, and is a download of ${bytes(larger!.download)}.`;
}
