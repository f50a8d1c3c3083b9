import { fixedConversation, fixedTexts } from '../text/fixedTexts';
import { ChatModel } from './chatModel';
import type { LoadedModel } from './load';

export interface Trial {
  logProbabilities: number[];
  /** Of the second pass, when the device is warm. */
  seconds: number;
}

/** Scores a few fixed rows as a run would: over a trunk, packed, with answers of several tokens. */
export async function tryOut(model: LoadedModel): Promise<Trial> {
  const prompts = fixedTexts
    .slice(2)
    .map((content) => [...fixedConversation.slice(0, 2), { role: 'user', content }]);
  const pass = async () => {
    const start = performance.now();
    const byRow: number[][] = [];
    const updates =
      model instanceof ChatModel
        ? model.score({
            prompts,
            typicalPrompts: prompts,
            answers: ['Yes', 'no', 'It is news'],
            negligible: 0,
          })
        : model.classify({
            texts: [...fixedTexts, fixedTexts.slice(0, 3).join(' ')].map((text) => [text]),
          });
    for await (const update of updates) {
      for (const result of 'results' in update ? update.results : []) {
        byRow[result.index] = 'value' in result ? result.value.map((score) => score ?? 0) : [];
      }
    }
    return { logProbabilities: byRow.flat(), seconds: (performance.now() - start) / 1000 };
  };
  await pass();
  return pass();
}
