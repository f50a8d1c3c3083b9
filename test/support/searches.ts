import path from 'node:path';
import { hash, lotOf } from '../../src/core/data/hash';
import { improve } from '../../src/core/improve/improve';
import { allMoves } from '../../src/core/improve/moves/all';
import { planSearch } from '../../src/core/improve/planSearch';
import type { SearchWork } from '../../src/core/improve/searchPlan';
import { planCandidates } from '../../src/core/improve/trialPlans';
import type { Answer } from '../../src/core/models/answer';
import type { Model } from '../../src/core/models/ports';
import type { PredictorServices } from '../../src/core/predictors/services';
import { fitReadouts } from '../../src/core/readout/fit';
import type { Message } from '../../src/core/template/messages';
import { openProducts } from '../../src/engine/runtime/products';
import { TableCache } from '../../src/node/datasets/tableCache';
import { diskFiles } from '../../src/node/files';
import { scratchFolder } from './scratch';

/** An answer's log-probability after these messages. */
export type Scorer = (messages: Message[], answer: string) => number;

/** Other noise for every prompt, which gives a search the most room to fool itself. */
export const noisy: Scorer = (messages, answer) =>
  -4 * lotOf(JSON.stringify(messages), answer.toLowerCase()) - 2;

/** A local model and a writer that follow scripts. `seen` gets every text that any model is given. */
function scriptedServices(score: Scorer, write: (request: string) => string, seen: Set<string>) {
  const see = (texts: string[]) => texts.forEach((text) => seen.add(text));
  const model: Model = {
    identity: { kind: 'local', name: 'm', revision: 'r', weights: 'int8', device: 'cpu', engine: 1 },
    load: () => Promise.resolve(),
    async *ask({ prompts, typicalPrompts, answers }) {
      see([...prompts, ...typicalPrompts].flat().map(({ content }) => content));
      yield await Promise.resolve(
        prompts.map((messages, index) => {
          const logProbabilities = answers.map((answer) => score(messages, answer));
          return { index, answer: { kind: 'scores', logProbabilities } satisfies Answer };
        }),
      );
    },
    async *generate({ prompts }) {
      see(prompts.flatMap(({ messages }) => messages.map(({ content }) => content)));
      yield await Promise.resolve(
        prompts.map(({ messages }, index) => ({
          index,
          number: 0,
          reply: { text: write(messages.at(-1)!.content), isCutOff: false },
        })),
      );
    },
  };
  const services: Partial<PredictorServices> = {
    openModel: () => Promise.resolve(model),
    openCache: () => Promise.resolve({ get: () => undefined, has: () => false, put: () => undefined }),
    openEmbedder: () =>
      Promise.resolve({
        revision: 'e',
        embed(texts) {
          see(texts);
          return Promise.resolve(texts.map((text) => Float32Array.from([0, 1, 2, 3], (i) => lotOf(text, i))));
        },
      }),
    findNearest({ candidates, queries, amount }) {
      see([...candidates, ...queries]);
      const nearest = (query: string) =>
        [...candidates.keys()].sort((a, b) => hash(query, a).localeCompare(hash(query, b))).slice(0, amount);
      return Promise.resolve(queries.map(nearest));
    },
    readReadouts: () => Promise.resolve(undefined),
    async fitReadouts(_, request) {
      const steps = fitReadouts(request, await openProducts());
      for (;;) {
        const step = await steps.next();
        if (step.done) return step.value;
      }
    },
  };
  return services as PredictorServices;
}

interface SearchSetup extends Partial<SearchWork> {
  prompt: string;
  files: Record<string, string>;
  score?: Scorer;
  isPlain?: boolean;
  /** Gives the search a writer. */
  write?: (request: string) => string;
}

/** With time to spare, so that it ends only when it has nothing more to try. */
export async function search({
  prompt,
  files: given,
  score = noisy,
  isPlain = false,
  write,
  ...work
}: SearchSetup) {
  const folder = scratchFolder(given);
  const [file, files] = [path.join(folder, 'p.prompty'), diskFiles(folder, { tables: new TableCache() })];
  const planned = await planSearch({ file, text: prompt, isPlain, writer: write && 'some/writer' }, files);
  const seen = new Set<string>();
  const found = await improve(
    {
      ...planned,
      file,
      isPlain,
      moves: allMoves,
      limits: { minutes: 1000, requests: 1 },
      plan: (texts) => planCandidates({ file, texts }, files),
    },
    scriptedServices(score, write ?? (() => ''), seen),
    { signal: new AbortController().signal, onActivity: () => undefined, ...work },
  );
  return { ...found, seen: [...seen].join('\n'), warnings: planned.warnings, file, files };
}
