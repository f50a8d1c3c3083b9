import { distance } from 'fastest-levenshtein';
import type { Dataset } from '../data/dataset';
import { valueMatcher } from '../data/labels';
import { meansNoValue } from '../data/noValue';
import { error, wholeLine, type Diagnostic } from '../diagnostics';
import { count } from '../format';
import { fold, quote } from '../names';
import { scalarText } from '../settings/yamlText';
import { groupByGold, type Votes } from './votes';

// Without the `labels` setting, every gold value is a label. These values probably are none, and would each be a class.

// The second kind can also stand inside labels that the first joins.
const joiners = [/[,;|#\n]/, /[/+&]/];
const mostTypos = 2;
const leastTimesCommoner = 20;
const mostReported = 10;

interface Seen {
  name: string;
  folded: string;
  votes: number;
  line: number;
}

/** An error for each of the `names` that needs a setting. Those that `relabel` mentions are settled. */
export function doubtsAboutGold(
  dataset: Dataset,
  votesOf: Votes,
  names: string[],
  relabel: Record<string, string> = {},
): Diagnostic[] {
  const match = valueMatcher(names);
  const seen = new Map<string | undefined, Seen>();
  for (const { first, rows } of groupByGold(dataset).groups) {
    for (const name of votesOf(first).flatMap((vote) => match(vote) ?? [])) {
      const before = seen.get(name) ?? { name, folded: fold(name), votes: 0, line: first.line };
      seen.set(name, { ...before, votes: before.votes + rows });
    }
  }
  const all = [...seen.values()];
  const isSettled = valueMatcher([...new Set(Object.values(relabel))]);
  const isKey = valueMatcher(Object.keys(relabel));
  // With only two labels, each is needed.
  return (all.length > 2 ? all : [])
    .filter(({ name }) => isSettled(name) === undefined)
    .flatMap((one) => doubtAbout(one, all, dataset.file, isKey) ?? [])
    .slice(0, mostReported);
}

function doubtAbout(
  one: Seen,
  all: Seen[],
  file: string,
  isKey: (value: string) => string | undefined,
): Diagnostic | undefined {
  const { name: value, folded, votes, line } = one;
  const doubt = (cause: string, remedy: string, more: { meant?: string; joinsLabels?: true } = {}) =>
    error(
      wholeLine(file, line),
      `The gold value ${quote(value)}${votes > 1 ? `, seen ${count(votes)} times,` : ''} ${cause}. ${remedy} If it is a label, list the labels under labels, or map it to itself.`,
      { code: 'doubtfulGold', value, meant: undefined, ...more },
    );
  const mapping = (to: string) => `data.relabel: { ${scalarText(value)}: ${scalarText(to)} }`;

  const isSign = folded === '-' && all.some((other) => other.folded === '+');
  if (meansNoValue(value) && !isSign)
    return doubt('may mean that there is no label', `To leave it out, set ${mapping('')}.`);
  const meant = all.find((other) => isTypoOf(one, other) || isSpellingOf(one, other))?.name;
  if (meant !== undefined)
    return doubt(
      `may be ${quote(meant)} mistyped`,
      `If so, correct it in the file, or set ${mapping(meant)}.`,
      { meant },
    );
  const areLabels = joiners
    .map((joiner) => folded.split(joiner))
    .some(
      (parts) =>
        parts.length > 1 &&
        parts.every((part) => isKey(part) !== undefined || all.some((other) => other.folded === part.trim())),
    );
  return areLabels
    ? doubt(
        'looks like multiple labels',
        `If it is, set task: multiple, with what stands between them in data.separator. To leave such rows out, set ${mapping('')}.`,
        { joinsLabels: true },
      )
    : undefined;
}

/** "topic_2", "type B" and "class III" differ from their neighbours by one letter, on purpose. */
const isNumbered = (folded: string) => /\d|[ _-](?:\p{L}|[ivx]+)$/u.test(folded);

function isTypoOf(rare: Seen, common: Seen): boolean {
  const [a, b] = [rare.folded, common.folded];
  if (rare.votes > mostTypos || common.votes < leastTimesCommoner * rare.votes) return false;
  if (
    (b.match(/\p{L}/gu)?.length ?? 0) < 4 ||
    /\d/.test(a) ||
    isNumbered(b) ||
    Math.abs(a.length - b.length) > 1
  )
    return false;
  const at = [...Array(a.length).keys()].find((i) => a[i] !== b[i]) ?? 0;
  const swapped = a.slice(0, at) + a.charAt(at + 1) + a.charAt(at) + a.slice(at + 2);
  return swapped === b || distance(a, b) === 1;
}

/** The rarer of "not spam", "not_spam" and "not spam.", however common it is. */
function isSpellingOf(one: Seen, other: Seen): boolean {
  if (one.votes > other.votes || (one.votes === other.votes && one.name <= other.name)) return false;
  const bare = ({ folded }: Seen) => folded.replace(/(?<=\p{L})(?:[.,;:!]+$|[\s_-]+(?=\p{L}))/gu, '');
  return one.folded[0] === other.folded[0] && bare(one) === bare(other);
}

/** The ways to settle a doubt, the likeliest first, each with what `data.relabel` then maps the value to. */
export function settlements({
  value,
  meant,
}: {
  value: string;
  meant?: string;
}): { title: string; label: string }[] {
  return [
    ...(meant === undefined ? [] : [{ title: `Count ${quote(value)} as ${quote(meant)}`, label: meant }]),
    { title: `Treat ${quote(value)} as no label`, label: '' },
    { title: `Keep ${quote(value)} as a label`, label: value },
  ];
}
