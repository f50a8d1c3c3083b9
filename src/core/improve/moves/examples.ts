import { draftOf } from '../../authoring/draft';
import { withExampleTurns } from '../../authoring/exampleTurns';
import { count } from '../../format';
import { rowNamesIn } from '../../prompt/exampleLoop';
import type { ExampleSettings } from '../../settings/schema';
import { withOwnSettings, writtenSetting } from '../edits';
import type { Candidate, Known, Move } from '../move';

type Choice = Partial<Omit<ExampleSettings, 'from'>>;
type Form = Parameters<typeof withExampleTurns>[2];

const amountsOfLabel = [1, 2, 4, 6];
// More would make every row slow, and every request dear.
const mostExamples = 48;
const seedsInCycle = 4;

export const examples: Move = {
  name: 'examples',
  timeShare: 0.3,
  *propose(situation) {
    const { file, start, cycle, isPlain } = situation;
    const round = (choices: Choice[], forms: Form[] = ['turns']) =>
      forms.flatMap((form) =>
        choices.flatMap((choice) => withExamples(file, situation.best, choice, form) ?? []),
      );
    if (round([{ count: 1 }]).length === 0) {
      if (!situation.best.settings.learn) situation.note(whyNoExamples(file, situation.best));
      return;
    }
    const { labels: own, fields = [] } = start.choosing.header;
    const labels = own.length || (fields.find((field) => field.labels.length)?.labels.length ?? 2);
    const amounts = amountsOfLabel.filter((each) => each * labels <= mostExamples);
    const sizes: Choice[] = amounts.length ? amounts.map((perLabel) => ({ perLabel })) : [{ count: 16 }];
    const usual = withExamples(file, start, sizes[1] ?? sizes[0]!, 'turns');
    if (usual && !start.choosing.prompt.bindings.variables.has('examples'))
      yield [{ ...usual, isForeseen: true }];

    // Until some examples have won, each cycle tries other ones.
    const isShowing = () => situation.best.choosing.prompt.bindings.variables.has('examples');
    const seed = isShowing() ? situation.best.settings.examples?.seed : cycle;
    yield round(
      sizes.map((size) => ({ ...size, seed })),
      ['turns', 'inline'],
    );

    if (!isPlain) yield round([4, 8].map((count) => ({ count, pick: 'nearest' })));

    const { settings, choosing } = situation.best;
    if (!choosing.prompt.examples?.chosen.length) return;
    const { perLabel, count: total } = settings.examples!;
    const seeds = Array.from({ length: seedsInCycle }, (_, i) => 1 + i + seedsInCycle * cycle);
    yield round(seeds.map((seed) => ({ perLabel, count: total, seed })));
  },
};

function whyNoExamples(file: string, best: Known): string {
  return sourceFor(file, best)
    ? 'Examples were not tried, since the template has no place for them. Add {% for example in examples %}.'
    : 'Examples were not tried, since there are no training rows. Name a file in examples.from, or set aside a training part with data.split.';
}

function withExamples(file: string, best: Known, choice: Choice, form: Form): Candidate | undefined {
  const source = sourceFor(file, best);
  const { bindings } = best.choosing.prompt;
  const shown = bindings.variables.has('examples')
    ? best.text
    : withExampleTurns(draftOf(file, best.text), rowNamesIn(bindings), form);
  if (!source || shown === undefined) return undefined;
  const text = withOwnSettings(file, shown, {
    ...source,
    // What is set comes first, so that the map is never empty in between.
    ...Object.fromEntries(
      (['perLabel', 'count', 'pick', 'seed'] as const)
        .map((key) => [`examples.${key}`, choice[key] || undefined] as const)
        .sort((a, b) => Number(a[1] === undefined) - Number(b[1] === undefined)),
    ),
  });
  return { text, kind: 'examples', description: describe(choice) };
}

/** The settings that give the prompt rows to take examples from. Undefined if there are none. */
function sourceFor(file: string, { text, settings, choosing }: Known) {
  if (settings.examples?.from) return {};
  if (settings.learn?.from) return { 'examples.from': writtenSetting(file, text, 'learn', 'from') };
  const [data] = settings.data;
  if (data!.split) return choosing.header.counts.training ? {} : undefined;
  // A row is never its own example, so a file with no split can be its own source.
  return data!.group === undefined && !data!.where ? { 'examples.from': data!.file } : undefined;
}

function describe({ perLabel = 2, count: total, pick, seed }: Choice): string {
  if (pick === 'nearest') return `Show each row its ${count(total!, 'nearest example')}`;
  const amount =
    total === undefined ? `${count(perLabel, 'example')} of each label` : count(total, 'example');
  return `Show ${amount}${seed ? `, chosen by seed ${seed}` : ''}`;
}
