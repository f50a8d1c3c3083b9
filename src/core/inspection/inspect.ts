import { openDataset } from '../data/dataset';
import type { Files } from '../data/files';
import { diagnosticsIn, distinct, faultsOf, type Diagnostic } from '../diagnostics';
import { guessGold, guessText, profileColumns, type ColumnProfile } from '../gold/guessColumns';
import { checkReviews, doubtsAbout, labelsFor, openLabelled, type Opened } from '../gold/opened';
import { votesIn } from '../gold/votes';
import { bindTemplate, bindToDataset } from '../plans/bind';
import { readPrompt, type PromptInput } from '../plans/plan';
import { statedFields, withGoldOf, type StatedField } from '../plans/planFields';
import { planTask } from '../plans/planTask';
import type { ReadSettings } from '../settings/read';
import { hasOneLabel, type TaskShape } from '../tasks/task';
import type { Extents } from './listing';
import { openSubject, type Subject } from './subject';
import { summarize, type Summary } from './summary';
import { withoutOtherLists, withoutStrays, withoutUnfitting } from './wrongGold';

/** A look at a dataset before running anything on it. */
export interface Inspection extends Summary {
  /** No setting named a gold column, so the likeliest one was taken. */
  isGoldGuessed: boolean;
  /** What would stop a run. The counts are there all the same, and help to settle it. */
  faults: Diagnostic[];
}

/** For a prompt, each of its datasets as the prompt sees it. */
export async function inspect(
  { extents = {}, ...subject }: Subject & { extents?: Extents },
  files: Files,
): Promise<Inspection[]> {
  return subject.text === undefined
    ? [await inspectFile(subject, extents, files)]
    : inspectPrompt({ ...subject, text: subject.text }, extents, files);
}

async function inspectFile(subject: Subject, extents: Extents, files: Files): Promise<Inspection> {
  const { opened: given, read } = await openSubject(subject, files, { checksGold: true });
  const { table } = given.dataset;
  const profiles = profileColumns(table);
  const guessed = given.dataset.gold.length ? undefined : guessGold(table, profiles).columns[0];
  const likely = guessed === undefined ? given : withGold(given, table.columns[guessed]!);
  // A guess that turns out to be no gold must not keep the user from seeing the file.
  const unfit =
    guessed === undefined || !hasOneLabel(read.settings) ? [] : faultsOf(() => withoutOtherLists(likely));
  const opened = unfit.length ? given : likely;
  const { shape, sound, faults } = checkGold(opened, read);
  const textColumns = likelyText(opened, profiles);
  return {
    ...summarize({ opened, sound, shape, textColumns, profiles, index: 0, extents }),
    isGoldGuessed: opened !== given,
    faults: [...unfit, ...faults],
  };
}

async function inspectPrompt(input: PromptInput, extents: Extents, files: Files): Promise<Inspection[]> {
  const { prompt, read } = readPrompt(input);
  const inspections: Inspection[] = [];
  for (const index of read.settings.data.keys()) {
    const fields = await statedFields(prompt, read, index, files, true);
    const settings = withGoldOf(fields, read).settings.data[index]!;
    const opened = await openLabelled(settings, (...path) => read.placeOf('data', index, ...path), files, {
      labels: read.settings.labels,
    });
    const profiles = profileColumns(opened.dataset.table);
    const { shape, sound, faults } = checkGold(opened, read, fields);
    let textColumns = likelyText(opened, profiles);
    try {
      textColumns = (await bindToDataset(prompt, read, index, files)).prompt.textColumns;
    } catch (thrown) {
      faults.push(...diagnosticsIn(thrown));
      // The template still says what the text is, unless the fault is its own.
      const context = { data: opened.dataset, examples: read.settings.examples && opened.dataset, shape };
      faultsOf(() => ({ textColumns } = bindTemplate(prompt, read, context, files).bound));
    }
    inspections.push({
      ...summarize({ opened, sound, shape, textColumns, profiles, index, extents }),
      isGoldGuessed: false,
      faults: distinct(faults),
    });
  }
  return inspections;
}

/** `sound` is the dataset without the rows whose gold is wrong. */
function checkGold(
  opened: Opened,
  read: ReadSettings,
  fields?: StatedField[],
): { shape: TaskShape; sound: Opened; faults: Diagnostic[] } {
  if (fields ?? !hasOneLabel(read.settings)) {
    const shape = planTask(opened, read, fields);
    const { opened: sound, faults } = withoutUnfitting(opened, shape);
    return { shape, sound, faults };
  }
  const single = withoutOtherLists(opened);
  const labels = labelsFor(single.opened, read);
  const known = withoutStrays(single.opened, labels);
  const faults = [
    ...single.faults,
    ...known.faults,
    ...faultsOf(() => checkReviews(opened)),
    ...doubtsAbout(known.opened, labels),
  ];
  return { shape: { labels }, sound: known.opened, faults };
}

function likelyText({ dataset: { text, table, gold } }: Opened, profiles: ColumnProfile[]): number[] {
  return text ?? guessText(table, profiles, gold);
}

function withGold(opened: Opened, column: string): Opened {
  const settings = { ...opened.settings, label: [column] };
  const dataset = openDataset(opened.dataset.table, settings, opened.placeOf);
  return { ...opened, settings, dataset, votesOf: votesIn(dataset, settings.relabel) };
}
