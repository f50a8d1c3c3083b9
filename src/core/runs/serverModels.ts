import { groupBy, tally } from '../counting';
import { modelBehind, repliesOf, type Answer } from '../models/answer';
import { addressOf } from '../models/identity';
import { quoteAll } from '../names';
import type { RunEnding, RunSummary } from './run';

// Which models stood behind a server's name, by the server's own account.

type ServerModels = Pick<RunEnding, 'reportedModels' | 'uncheckedCache'>;

// A gateway may give every reply a name of its own, and a run's ending has to stay one short line.
const mostNames = 10;

/** The commonest names, in alphabetical order. Undefined if no reply has one. */
export function reportedModelsIn(answered: readonly { answer: Answer }[]): string[] | undefined {
  const names = tally(
    answered.flatMap(({ answer }) => repliesOf(answer).flatMap((reply) => modelBehind(reply) ?? [])),
  );
  const commonest = [...names].sort((a, b) => b[1] - a[1]).slice(0, mostNames);
  return names.size ? commonest.map(([name]) => name).sort() : undefined;
}

function describeAmount({ length }: string[]): string {
  return `${length === 2 ? 'two' : length < mostNames ? length : `${mostNames} or more`} models`;
}

/** To follow a headline, as in " (from two models)". Empty for one model. */
export function markOfSeveralModels({ reportedModels = [] }: ServerModels = {}): string {
  return reportedModels.length > 1 ? ` (from ${describeAmount(reportedModels)})` : '';
}

export function notesOnServerModels({ reportedModels = [], uncheckedCache }: ServerModels = {}): string[] {
  const mixed = `These answers come from ${describeAmount(reportedModels)}, which the server reported as ${quoteAll(reportedModels)}. If its model changed meanwhile, run this again: only the older answers are asked for.`;
  return [...(reportedModels.length > 1 ? [mixed] : []), ...(uncheckedCache ? [uncheckedCache] : [])];
}

/** For runs that are ranked together. Those that name the same model of a server are taken as one. */
export function notesOnServerModelsOf(runs: readonly RunSummary[]): string[] {
  const byName = groupBy(runs, ({ header: { model } }) => addressOf(model) ?? '');
  return [...byName.values()].flatMap((own) =>
    notesOnServerModels({
      reportedModels: [...new Set(own.flatMap(({ ending }) => ending?.reportedModels ?? []))].sort(),
      uncheckedCache: own.find(({ ending }) => ending?.uncheckedCache)?.ending!.uncheckedCache,
    }),
  );
}

/** What each of two compared runs reported. */
export type SpannedModels = [first: string[], second: string[]];

/** Null unless the runs span models that their settings do not show: several in one run, or two under one name. */
export function modelsSpannedBy(first: RunSummary, second: RunSummary): SpannedModels | null {
  const [before, after] = [first.ending?.reportedModels ?? [], second.ending?.reportedModels ?? []];
  const address = addressOf(first.header.model);
  const hasOneName = address !== undefined && address === addressOf(second.header.model);
  const hasChanged = hasOneName && before.length > 0 && after.length > 0 && before[0] !== after[0];
  return hasChanged || before.length > 1 || after.length > 1 ? [before, after] : null;
}

/** To follow a verdict, as in " (across two models)". */
export function markOfSpannedModels(spanned: SpannedModels | null): string {
  return spanned ? ` (across ${describeAmount([...new Set(spanned.flat())])})` : '';
}

export function describeSpannedModels([before, after]: SpannedModels): string {
  const named = (names: string[]) => (names.length ? quoteAll(names) : 'not reported');
  return `the model behind the server's name, which was ${named(before)} and then ${named(after)}`;
}

export function notesOnSpannedModels(spanned: SpannedModels | null): string[] {
  return spanned ? [`Any difference may come from ${describeSpannedModels(spanned)}.`] : [];
}
