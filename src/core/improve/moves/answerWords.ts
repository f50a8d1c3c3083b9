import { draftOf } from '../../authoring/draft';
import { byFrequency } from '../../counting';
import { seededOrder } from '../../data/hash';
import type { Label } from '../../data/labels';
import { count } from '../../format';
import { fold, literalPattern, quote } from '../../names';
import type { BoundPrompt } from '../../prompt/boundPrompt';
import { describeOrder } from '../../runs/describe';
import { taskOf } from '../../runs/run';
import { mapOf, treeOf, type Tree } from '../../settings/tree';
import { spliced } from '../../source';
import { hasOneLabel } from '../../tasks/task';
import { textsIn } from '../../template/reads';
import { withInstructions, withOwnSettings, writtenSetting } from '../edits';
import type { Candidate, Known, Move, Situation } from '../move';
import { wordsForLabels } from './wordsForLabels';

type Answers = [label: string, answer: string | string[]][];

const listOfAnswers = '{{ labels | join(", ") }}';
const wordsInRound = 4;
const ordersInCycle = 3;
const mostChangesNamed = 6;

export const answerWords: Move = {
  name: 'other answer words',
  timeShare: 0.12,
  async *propose(situation) {
    const { file, start, cycle } = situation;
    if (start.choosing.header.labels.length === 0) return;
    if (start.choosing.prompt.templateFile && !followsAnswers(start.choosing.prompt)) {
      situation.note(
        'Other answer words were not tried, since the template does not take its answers from labels alone.',
      );
      return;
    }
    if (withoutSpeltAnswers(file, situation.best) === undefined) {
      situation.note(
        `Other answer words were not tried, since the template spells the answers out. Write ${listOfAnswers} in their place.`,
      );
      return;
    }
    if (!showsAnswers(file, situation.best)) {
      const text = withInstructions(
        file,
        situation.best.text,
        `${hasOneLabel(start.choosing.header) ? 'Reply with one of' : 'List all that apply, out of'}: ${listOfAnswers}.`,
      );
      yield [{ text, kind: 'list', description: 'List the answers in the instructions' }];
    }
    const withAnswers = (answers: Answers): Candidate => ({
      text: textWith(situation, answers),
      kind: 'answers',
      description: describeAnswers(answersOf(start), answers),
    });
    const names = answersOf(start).map(([name]): Answers[number] => [
      name,
      name.replace(/[_\s]+/g, ' ').trim(),
    ]);
    // A label that is a number says nothing to a model.
    if (cycle === 0 && names.every(([, word]) => /\p{L}/u.test(word as string))) yield [withAnswers(names)];

    const words = await wordsForLabels(situation);
    for (const label of worstFirst(situation.best)) {
      const current = answersOf(situation.best);
      const taken = new Set(
        current.flatMap(([name, answer]) => (name === label ? answer : [name, answer].flat())).map(fold),
      );
      const free = (words.get(label) ?? []).filter((word) => !taken.has(fold(word)));
      const offered = Array.from(
        { length: wordsInRound },
        (_, i) => free[(cycle * wordsInRound + i) % free.length],
      );
      yield offered.flatMap((word) =>
        word === undefined ? [] : withAnswers(current.map((one) => (one[0] === label ? [label, word] : one))),
      );
    }
  },
};

export const answerOrder: Move = {
  name: 'other orders of the answers',
  timeShare: 0.05,
  *propose(situation) {
    const { file, best, cycle } = situation;
    // The order of grades is their meaning.
    if (
      describeOrder(best.choosing.header) ||
      best.choosing.header.labels.length < 2 ||
      !showsAnswers(file, best)
    )
      return;
    if (withoutSpeltAnswers(file, best) === undefined) return;
    if (best.choosing.prompt.templateFile && !followsAnswers(best.choosing.prompt)) return;
    const answers = answersOf(best);
    yield Array.from({ length: ordersInCycle }, (_, i) =>
      seededOrder(answers, `${cycle} ${i}`, ([name]) => name),
    )
      .filter((order) => order.some((one, place) => one !== answers[place]))
      .map((order) => ({
        text: textWith(situation, order),
        kind: 'order',
        description: 'List the answers in another order',
      }));
  },
};

function answersOf({ settings, choosing }: Known): Answers {
  return (
    settings.labels?.map(({ name, answer }) => [name, answer]) ??
    choosing.header.labels.map(({ name }) => [name, name])
  );
}

function textWith({ file, best }: Situation, answers: Answers): string {
  const isPlain = answers.every(([name, answer]) => name === answer);
  const written = writtenSetting(file, best.text, 'labels');
  // A list of one word means another thing than the word.
  const treeFor = (answer: string | string[]): Tree =>
    typeof answer === 'string' ? treeOf(answer) : { kind: 'list', items: answer.map(treeOf) };
  const labels: Tree =
    isPlain && written?.kind !== 'map'
      ? treeFor(answers.map(([name]) => name))
      : mapOf(answers.map(([name, answer]) => [name, treeFor(answer)]));
  return withOwnSettings(file, withoutSpeltAnswers(file, best)!, { labels });
}

const wordPattern = (labels: Label[]) =>
  `(?<![\\p{L}\\p{N}])(?:${labels.map(({ answers }) => literalPattern(answers[0]!)).join('|')})(?![\\p{L}\\p{N}])`;

/** Whether an application's template, which cannot be edited, would show other answers if `labels` had them. */
function followsAnswers({ bindings, labels, template }: BoundPrompt): boolean {
  const shown = bindings.variables.get('labels');
  const answers = labels.map((label) => label.answers[0]);
  const named = textsIn(template).flatMap(
    ({ text }) => text.match(new RegExp(wordPattern(labels), 'gu')) ?? [],
  );
  return (
    shown?.kind === 'constant' &&
    JSON.stringify(shown.value) === JSON.stringify(answers) &&
    2 * new Set(named).size <= labels.length
  );
}

function showsAnswers(file: string, best: Known): boolean {
  return (
    best.choosing.prompt.bindings.variables.has('labels') || withoutSpeltAnswers(file, best) !== best.text
  );
}

/**
 * The text with "A, B or C" written as the variable, so that it follows the answers. Undefined if the template's own
 * text names most answers in any other way.
 */
function withoutSpeltAnswers(file: string, { text, choosing }: Known): string | undefined {
  const { labels } = choosing.header;
  const draft = draftOf(file, text);
  const word = wordPattern(labels);
  const spans = textsIn(draft.template);
  const own = spans.map(({ start, end }) => draft.source.text.slice(start, end));
  const named = own.flatMap((one) => one.match(new RegExp(word, 'gu')) ?? []);
  const distinct = new Set(named).size;
  if (2 * distinct <= labels.length) return text;
  if (named.length > distinct || distinct < labels.length) return undefined;
  const list = new RegExp(`${word}(?:(?:,? or |, |\\s*[/|]\\s*)${word}){${labels.length - 1}}`, 'u');
  for (const [i, { start }] of spans.entries()) {
    const match = list.exec(own[i]!);
    if (!match) continue;
    const at = start + match.index;
    const joined = labels.length === 2 ? '{{ labels | join(" or ") }}' : listOfAnswers;
    return spliced(draft.source.text, { start: at, end: at + match[0].length, text: joined });
  }
  return undefined;
}

/** The labels that mistakes involve, the commonest first. */
function worstFirst({ judged, choosing: { header } }: Situation['best']): string[] {
  const task = taskOf(header);
  const involved = judged.flatMap(({ outcome, gold, predicted }) =>
    outcome === 'right' ? [] : [gold, predicted ?? gold].flatMap(task.classesOf),
  );
  return byFrequency(involved).filter((label) => header.labels.some(({ name }) => name === label));
}

function describeAnswers(before: Answers, after: Answers): string {
  const earlier = new Map(before.map(([name, answer]) => [name, String(answer)]));
  const changed = after.filter(([name, answer]) => earlier.get(name) !== String(answer));
  if (changed.length === 0) return 'Keep the answers as they were';
  return changed.length > mostChangesNamed
    ? `Change the answers of ${count(changed.length, 'label')}`
    : `Answer ${changed.map(([name, answer]) => `${quote(String(answer))} for ${name}`).join(', ')}`;
}
