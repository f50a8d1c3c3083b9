import { labelMatcher, relabeller, type Label } from '../../data/labels';
import { listIn, valuesIn } from '../../data/lists';
import { bitOf, valuesOfPlaces } from '../../gold/bits';
import { partsOf, separators } from '../../gold/sets';
import { fold } from '../../names';
import { jsonValuesIn, listOpening, objectOpening, type JsonValue } from '../../replies/looseJson';
import { nameOf } from '../../replies/plainText';
import { labelOfValue } from '../../replies/value';
import { Vocabulary } from '../../replies/vocabulary';
import { wholeReplyReader, type TextReader } from '../readings';
import type { Reading, ReadingRules } from '../task';
import { setText } from '../values';

/** A label's answers: the first half say yes, and the others no. */
export const verdicts = [' yes', ' Yes', ' no', ' No'];

type Verdict = [label: string, isGiven: boolean];

const flags = new Map(Object.entries({ yes: true, true: true, 1: true, no: false, false: false, 0: false }));
const meansNone = /^\W*(?:none(?: of (?:them|these|the above))?|no labels?|null)\W*$/i;
const listKeys = ['labels', 'label', 'tags', 'categories', 'answer'];

/** Each label is given from its threshold on, or else if yes is the likelier. Confidence is that of the whole set. */
export function decidedSet(
  labels: readonly Label[],
  probabilities: number[],
  thresholds: (number | null)[] = [],
): Partial<Reading> {
  const given = probabilities.map((probability, i) =>
    thresholds[i] === null || thresholds[i] === undefined ? probability > 0.5 : probability >= thresholds[i],
  );
  return {
    predicted: setText(labels.flatMap(({ name }, i) => (given[i] ? name : []))),
    probabilities,
    confidence: probabilities.reduce(
      (product, probability, i) => product * (given[i] ? probability : 1 - probability),
      1,
    ),
  };
}

/** A reply is read only if all of it is a list of labels. */
export function setReaders(labels: readonly Label[], goldNames: readonly string[] = []) {
  const vocabulary = new Vocabulary(labels, goldNames);
  const labelOf = (text: string) => labelOfValue(text, vocabulary).found?.label;
  const keys = [...vocabulary.goldNames, ...listKeys];
  const setOf = (items: (Verdict[] | undefined)[]) => {
    if (items.includes(undefined)) return null;
    const said = items.flatMap((item) => item!);
    const given = said.flatMap(([label, isGiven]) => (isGiven ? label : []));
    return said.some(([label, isGiven]) => !isGiven && given.includes(label)) ? null : setText(given);
  };
  const named = (names: (string | undefined)[]) =>
    names.includes(undefined) ? undefined : names.map((label): Verdict => [label!, true]);
  /** As in "anger: yes". */
  const flagged = (name: string, flag: string): Verdict[] | undefined => {
    const [label, isGiven] = [labelOf(name), flags.get(fold(flag).replace(/^[\s"'*_]+|[\s"'*_.]+$/g, ''))];
    return label === undefined || isGiven === undefined ? undefined : [[label, isGiven]];
  };
  const itemsIn = (part: string) => {
    const item = part.replace(/^\s*(?:[-*•]|\d+[.)]|and)\s+/, '');
    const [label, pair] = [labelOf(item), /^(.+):(.+)$/.exec(item)];
    if (label !== undefined) return named([label]);
    return pair ? flagged(pair[1]!, pair[2]!) : named(item.split(/ (?:and|&) /).map(labelOf));
  };
  const plain = (text: string) => {
    const whole = labelOf(text);
    if (whole !== undefined) return setText([whole]);
    if (meansNone.test(text)) return setText([]);
    const parts = text.split(/[,;|\n]/).filter((part) => part.trim());
    return parts.length ? setOf(parts.map(itemsIn)) : null;
  };
  const json = (value: JsonValue): string | null => {
    if (value.kind === 'scalar') return plain(value.text);
    if (!value.isClosed) return null;
    const textOf = (inner: JsonValue) => (inner.kind === 'scalar' ? inner.text : '');
    if (value.kind === 'list')
      return setOf([named(value.entries.map((item) => labelOf(textOf(item.value))))]);
    const [list] = keys.flatMap((key) => value.entries.filter((entry) => nameOf(entry.key) === key));
    return list
      ? json(list.value)
      : setOf(value.entries.map((entry) => flagged(entry.key, textOf(entry.value))));
  };
  const text: TextReader = (given) => {
    const bare = given.replace(/^```\w*|```$/g, '').trim();
    if (bare === '') return { reason: 'empty' };
    // As in "Labels: a, b", on the last line after any reasoning.
    const [, heading = '', rest = ''] =
      /(?:^|\n)\W*([^\n:]{1,40}):[*_]*((?:\s*\n\s*[-*•][^\n]*)+|[^\n]*)$/.exec(bare) ?? [];
    const body = (!/^[[{]/.test(bare) && keys.includes(nameOf(heading)) ? rest : bare).trim();
    const [first] = /^[[{]/.test(body)
      ? jsonValuesIn(body, body.startsWith('[') ? listOpening : objectOpening)
      : [];
    const isJson = first?.start === 0 && /^[\s.]*$/.test(body.slice(first.end));
    return (isJson ? json(first) : plain(body)) ?? { reason: 'otherAnswer' };
  };
  return { text, json };
}

export function setReader(labels: readonly Label[], rules: ReadingRules) {
  const { relabel, separator, label } = rules.data ?? {};
  const [match, relabelled] = [labelMatcher(labels), relabeller(relabel)];
  const labelOf = (value: string) =>
    (rules.answer.relabelsAll ? undefined : match(value)) ?? match(relabelled(value));
  const setOf = (values: string[]) => {
    const isVector =
      values.length > 1 &&
      values.every((value) => bitOf(value) !== undefined) &&
      (values.length > 2 || match('1') === undefined);
    const places = isVector ? valuesOfPlaces(values.length, labels, relabel) : undefined;
    const names = (places?.filter((_, i) => bitOf(values[i]!)) ?? values)
      .filter((value) => relabelled(value) !== '')
      .map(labelOf);
    return names.includes(undefined) ? [] : setText(names as string[]);
  };
  return wholeReplyReader(rules, {
    ...setReaders(labels, label),
    cell(cell) {
      const items = labelOf(cell) === undefined ? listIn(cell) : [cell];
      const ways = items
        ? [valuesIn(items)]
        : (separator === undefined ? separators : [separator]).map((one) => partsOf(cell, one));
      return (cell.trim() ? ways : []).flatMap(setOf)[0] ?? (meansNone.test(cell) ? setText([]) : null);
    },
    scores(scores) {
      const probabilities = labels.map((_, i) => {
        const own = scores
          .slice(i * verdicts.length, (i + 1) * verdicts.length)
          .map((score) => score ?? -Infinity);
        const [yes, alsoYes, no, alsoNo] = own.map((score) => Math.exp(score - Math.max(...own))) as [
          number,
          number,
          number,
          number,
        ];
        return (yes + alsoYes) / (yes + alsoYes + no + alsoNo);
      });
      return probabilities.some(Number.isNaN) ? {} : decidedSet(labels, probabilities);
    },
  });
}
