import { chooseTrunk } from '../decoding/tokenTree';
import { chatTokenizerOf } from '../gguf/ggufVocabulary';
import { openGguf, quantizationOf } from '../gguf/llamaCpp';
import { Sequence } from '../gguf/sequence';
import type { Provider } from '../runtime/provider';
import { sharedLength } from '../text/sharedLength';
import { ChatModel, type ChatBackend } from './chatModel';

export interface GgufRequest {
  gguf: string;
  /** Tells this request from one for earlier contents of the same file. */
  revision: string;
  provider: Provider;
  /** By default, llama.cpp chooses. */
  flashAttention?: boolean;
}

/** Refuses a file that is not a chat model which llama.cpp knows, and names its weights. It reads none of them. */
export async function checkGguf(file: string): Promise<string> {
  const model = await openGguf(file, { vocabOnly: true });
  chatTokenizerOf(model);
  return quantizationOf(model);
}

/** llama.cpp: the trunk once, then a row at a time. */
export async function loadGguf({ gguf, provider, flashAttention }: GgufRequest): Promise<ChatModel> {
  const model = await openGguf(gguf, { onGpu: provider !== 'cpu' });
  const sequence = new Sequence(model, model.fileInfo.metadata.tokenizer.ggml.tokens.length, flashAttention);
  const backend: ChatBackend = {
    contextLength: model.trainContextSize,
    vocabulary: sequence.vocabulary,
    hasOneSequence: true,
    get computedTokens() {
      return sequence.computedTokens;
    },
    async *run(tasks, typicalPrompts) {
      const trunk = chooseTrunk(typicalPrompts);
      await sequence.reserve(trunk.length);
      for await (const share of sequence.become(trunk)) yield { trunk: share };
      for (const { prompt, steps, growth, wanted } of tasks) {
        if (await sequence.reserve(Math.min(prompt.length + growth, model.trainContextSize)))
          for await (const share of sequence.become(trunk.slice(0, sharedLength(trunk, prompt))))
            yield { trunk: share };
        // Rounding depends on where a batch of tokens begins, so a row takes only the trunk from the row before it.
        let mostKept = sharedLength(trunk, prompt);
        let step = steps.next([]);
        while (!step.done) {
          const distributions: Float32Array[] = [];
          for (const continuation of step.value) {
            const tokens = [...prompt, ...continuation];
            const chunks = sequence.approach(tokens, mostKept);
            while (!(await chunks.next()).done) yield { results: [] };
            distributions.push(await sequence.finish(tokens, wanted));
            yield { results: [] };
            mostKept = Infinity;
          }
          step = steps.next(distributions);
        }
        yield { results: [step.value] };
      }
    },
  };
  return new ChatModel(chatTokenizerOf(model), backend);
}
