import { percent } from '../format';
import { quoteAll } from '../names';
import type { Figures } from '../tasks/figures';
import type { RunHeader } from './run';

// What a run's figures could not measure.

/** The labels that rows of the file have, and no evaluated row has. The averages say nothing of them. */
export function absentLabels({ labelsInFile = [], subset }: RunHeader, { labels }: Figures): string[] {
  const inFile = new Set(subset === 'mistakes' ? [] : labelsInFile);
  return labels.filter(({ name, support }) => support === 0 && inFile.has(name)).map(({ name }) => name);
}

/** To stand beside an average. Empty if no label is absent. */
export function describeAbsent(names: string[], { deferred }: Figures): string {
  return names.length ? `with no ${deferred ? 'answered ' : ''}row of ${quoteAll(names)}` : '';
}

/** For a run with failed rows. */
export function describeCeiling({ accuracyAtMost }: Figures): string {
  return `accuracy is at most ${percent(accuracyAtMost)}`;
}
