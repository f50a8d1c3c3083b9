import type { Row } from '../../data/dataset';
import { textKeyOf, textOf } from '../../data/text';
import { amountsOf } from '../../examples/examples';
import type { BoundPrompt } from '../../prompt/boundPrompt';
import type { Work } from '../../work';
import type { PredictorServices } from '../services';

/** The same prompt, knowing the nearest examples to these rows if it picks those. */
export async function withNearest(
  prompt: BoundPrompt,
  rows: readonly Row[],
  services: Pick<PredictorServices, 'findNearest'>,
  work: Work,
): Promise<BoundPrompt> {
  const { examples, textColumns } = prompt;
  if (examples?.settings.pick !== 'nearest') return prompt;
  const candidates = examples.candidates.flat();
  const queries = new Map<string, string>();
  // Of copies in another letter case, the same one stands for all, in whichever order they come.
  for (const row of rows) {
    const [key, text] = [textKeyOf(row, textColumns), textOf(row, textColumns, '\n')];
    if (text <= (queries.get(key) ?? text)) queries.set(key, text);
  }
  const { each } = amountsOf(examples);
  const isByLabel = examples.settings.count === undefined;
  const request = {
    candidates: candidates.map((example) => textOf(example, examples.textColumns, '\n')),
    groupSizes: isByLabel ? examples.candidates.map(({ length }) => length) : [candidates.length],
    queries: [...queries.values()],
    // A row's own text can be among them once for each label.
    amount: each + (isByLabel ? 1 : examples.candidates.length),
  };
  const found = await services.findNearest(request, work);
  const nearest = new Map(
    [...queries.keys()].map((key, i) => [key, found[i]!.map((index) => candidates[index]!)]),
  );
  return { ...prompt, examples: { ...examples, nearest } };
}
