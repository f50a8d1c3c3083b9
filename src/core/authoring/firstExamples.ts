import { sum } from 'd3-array';
import { diagnosticsIn } from '../diagnostics';
import { count } from '../format';
import { quoteAll } from '../names';
import type { Plan } from '../plans/plan';

/** The examples of a new prompt. */
export interface Examples {
  /** The value of `examples`, as YAML. Absent if there are none. */
  setting?: string;
  /** Why some label, or every one, has fewer than it might. */
  note?: string;
}

const mostExamples = 30;
const longestExamples = 6000;
const leastRowsToSplit = 60;

/** As many as fit, up to three of each label. `planWith` plans the prompt with a value for `examples`. */
export async function firstExamples(
  rows: number,
  labels: string[],
  planWith: (setting: string) => Promise<Plan>,
): Promise<Examples> {
  const none = (cause: string) => ({ note: `The prompt has no examples, since ${cause}` });
  if (rows < leastRowsToSplit)
    return none(
      `${count(rows, 'labelled row')} cannot spare any. Examples need at least ${leastRowsToSplit} labelled rows.`,
    );
  if (labels.length > mostExamples)
    return none(
      `one for each of ${count(labels.length, 'label')} would make it slow. To show some, add data.split and examples.count.`,
    );

  try {
    // Examples that are drawn at random keep every candidate.
    const { candidates } = (await planWith('{ count: 1, pick: random }')).prompt.examples!;
    for (const each of [3, 2, 1]) {
      const amounts = candidates.map(({ length }) => Math.min(length, each));
      const total = sum(amounts);
      const rare = labels.filter((_, i) => amounts[i]! < each);
      // A count is dealt out to the labels in turn, so a rare one gives what it has, and the run needs no warning.
      const setting = amounts.some((amount) => amount < each)
        ? `{ count: ${total} }`
        : `{ perLabel: ${each} }`;
      if (total > mostExamples || lengthOfExamples(await planWith(setting)) > longestExamples) continue;
      const unshown = labels.filter((_, i) => amounts[i] === 0);
      return { setting, note: noteOnRare(rare, unshown, each) };
    }
  } catch (thrown) {
    return none(`they could not be chosen. ${diagnosticsIn(thrown)[0]!.message.replace(/\s+/g, ' ')}`);
  }
  return none(
    `one of each label would take over ${count(longestExamples)} characters. To show some, add data.split and examples.count.`,
  );
}

function noteOnRare(rare: string[], unshown: string[], each: number): string | undefined {
  const few = rare.filter((label) => !unshown.includes(label));
  const parts = [
    ...(unshown.length ? [`no example of ${quoteAll(unshown)}`] : []),
    ...(few.length ? [`fewer than ${each} examples of ${quoteAll(few)}`] : []),
  ];
  return rare.length
    ? `The prompt has ${parts.join(', and ')}. There are too few such rows to spare.`
    : undefined;
}

function lengthOfExamples({ prompt: { examples, textColumns } }: Plan): number {
  return examples!.chosen.flatMap(({ cells }) => textColumns.map((column) => cells[column])).join('').length;
}
