import type { Decoder } from '../decoding/decoder';
import { runTasks } from '../decoding/scheduler';
import { chooseTrunk } from '../decoding/tokenTree';
import type { ChatBackend } from './chatModel';

/** Assay's own graph: the trunk once, then packs of rows. */
export function decoderBackend(decoder: Decoder): ChatBackend {
  return {
    contextLength: decoder.spec.contextLength,
    vocabulary: decoder.spec.vocabulary,
    get computedTokens() {
      return decoder.computedTokens;
    },
    async *run(tasks, typicalPrompts) {
      const longCount = typicalPrompts.filter(({ length }) => decoder.isLong(length)).length;
      const trunk = { tokens: chooseTrunk(typicalPrompts), long: longCount > typicalPrompts.length / 2 };
      for await (const share of decoder.computeTrunk(trunk)) yield { trunk: share };
      try {
        for await (const results of runTasks(decoder, trunk, tasks)) yield { results };
      } finally {
        decoder.device.branches.clear();
      }
    },
  };
}
