import { asideName, verdictQualifiers } from './english';
import type { JsonEntry, JsonValue } from './looseJson';
import { nameOf } from './plainText';
import { agreed, type Statement } from './statement';
import { labelOfValue } from './value';
import type { Vocabulary } from './vocabulary';

// A key of the first kind holds the answer, whatever its value. One of the second may be about something else.
const answerKeys = ['final answer', 'label', 'answer', 'verdict', 'grade', 'score', 'rating'];
const likelyKeys = [
  'prediction',
  'classification',
  'class',
  'category',
  'sentiment',
  'intent',
  'decision',
  'result',
  'overall',
  'total',
];
const qualifiers = new RegExp(`^(?:${verdictQualifiers} )+`);

interface Field extends JsonEntry {
  name: string;
  /** A field inside a list is about one of its items, and so counts as deeper than any other. */
  depth: number;
}

const depthOfList = 1000;

function fieldsIn(value: JsonValue, depth = 0): Field[] {
  if (value.kind === 'scalar') return [];
  if (value.kind === 'list')
    return value.entries.flatMap((item) => fieldsIn(item.value, depth + depthOfList));
  return value.entries.flatMap((entry) => {
    const name = nameOf(entry.key);
    return [{ ...entry, name, depth }, ...(asideName.test(name) ? [] : fieldsIn(entry.value, depth + 1))];
  });
}

/** What a value says. One that is an object says what its fields do, and a list must have one item. */
export function readJsonValue(value: JsonValue, vocabulary: Vocabulary): Statement {
  if (value.kind === 'object')
    return answerInObjects([value], vocabulary)?.statement ?? { reason: 'otherAnswer' };
  if (value.kind === 'scalar') {
    const { found, reason } = labelOfValue(value.text, vocabulary);
    return found ? { found: { label: found.label, start: value.start, end: value.end } } : { reason };
  }
  if (!value.isClosed) return { reason: 'brokenJson' };
  return (
    agreed(value.entries.map((item) => readJsonValue(item.value, vocabulary))) ?? { reason: 'otherAnswer' }
  );
}

/** `"pass": true` gives the label that its key names. */
function readField({ name, keySpan, value }: Field, vocabulary: Vocabulary): Statement {
  const own = readJsonValue(value, vocabulary);
  const flag = value.kind === 'scalar' && /^(?:(true|yes)|false|no)$/i.exec(value.text);
  const label = flag ? (vocabulary.labelOf(name) ?? vocabulary.labelOf(name.replace(/^is /, ''))) : undefined;
  if (own.found || !flag || label === undefined) return own;
  return flag[1] ? { found: { label, start: keySpan.start, end: keySpan.end } } : { reason: 'denied' };
}

/** `isNamed` if a key said that it holds the answer. Undefined if no field gives one or claims to. */
export function answerInObjects(
  objects: JsonValue[],
  vocabulary: Vocabulary,
): { statement: Statement; isNamed: boolean } | undefined {
  const fields = objects.flatMap((object) => fieldsIn(object));
  const ownNames = vocabulary.goldNames.filter((name) => !answerKeys.includes(name));
  const keys = [...vocabulary.goldNames, ...answerKeys, ...likelyKeys];
  const rankOf = ({ name }: Field) => {
    const bare = keys.indexOf(name.replace(qualifiers, ''));
    // "overall_score" comes just before "score".
    return keys.includes(name) ? keys.indexOf(name) : bare < 0 ? Infinity : bare - 0.5;
  };
  const depthOf = ({ name, depth }: Field) =>
    ownNames.includes(name) && depth < depthOfList ? depth - depthOfList : depth;
  const compare = (a: Field, b: Field) => depthOf(a) - depthOf(b) || rankOf(a) - rankOf(b);
  const isWhole = objects.every((object) => object.kind === 'scalar' || object.isClosed);
  const isFirm = (field: Field) =>
    rankOf(field) < keys.length - likelyKeys.length - 0.5 ||
    (/^(?:overall|total)$/.test(field.name) && isNumber(field.value));
  const read = (field: Field) => readField(field, vocabulary);

  const named = fields
    .filter((field) => rankOf(field) < Infinity && !isOfAnotherKind(field, vocabulary))
    .sort(compare);
  const first = named.find((field) => isFirm(field) || read(field).reason !== 'otherAnswer');
  const candidates = fields.filter(({ name, value }) => value.kind !== 'object' && !asideName.test(name));
  const answersIn = (some: Field[]) => agreed(some.map(read).filter(({ found }) => found));
  const outside = candidates.filter(({ depth }) => depth < depthOfList);
  const outsideLists = () => answersIn(outside);
  const againstFlags = (statement: Statement): Statement =>
    statement.found && outside.some((field) => contradicts(field, statement.found.label, vocabulary))
      ? { reason: 'twoLabels' }
      : statement;
  // The verdict on one item of a list does not outrank an answer outside it.
  if (first && (first.depth < depthOfList || !outsideLists())) {
    const equals = named.filter((field) => compare(field, first) === 0);
    const statement = agreed(equals.map(read))!;
    return { statement: first.depth > 0 ? againstFlags(statement) : statement, isNamed: true };
  }
  if (!isWhole) return { statement: { reason: 'brokenJson' }, isNamed: false };
  const denied = candidates.map(read).find(({ reason }) => reason === 'denied');
  const statement = outsideLists() ?? answersIn(candidates) ?? denied;
  return statement && { statement: againstFlags(statement), isNamed: false };
}

/** As `"passed": false` does "pass", and any `false` does "yes". A verdict on a detail cannot stand against it. */
function contradicts({ name, value }: Field, label: string, vocabulary: Vocabulary): boolean {
  const flag = value.kind === 'scalar' ? value.text.toLowerCase() : '';
  if (flag !== 'true' && flag !== 'false') return false;
  const stem = name.replace(/^is /, '');
  const named = vocabulary.labelOf(stem) ?? vocabulary.labelOf(stem.replace(/e[ds]$/, ''));
  if (named !== undefined) return (named === label) !== (flag === 'true');
  return vocabulary.labelOf(flag === 'true' ? 'no' : 'yes') === label;
}

const isNumber = (value: JsonValue) => value.kind === 'scalar' && /^[-+.]?\d/.test(value.text);

/** Beside labels that are words, a `score` is a confidence. Beside grades, an `answer` in words is what was graded. */
function isOfAnotherKind({ name, value }: Field, vocabulary: Vocabulary): boolean {
  if (value.kind !== 'scalar' || vocabulary.goldNames.includes(name)) return false;
  if (labelOfValue(value.text, vocabulary).found) return false;
  return vocabulary.top === undefined ? isNumber(value) : !isNumber(value) && /answer|verdict/.test(name);
}

/** The values at a dotted path. A key may itself hold dots, and an item of a list is named by its number. */
export function valuesAt(value: JsonValue, path: string): JsonValue[] {
  if (value.kind === 'scalar') return [];
  const find = (formOf: (text: string) => string) =>
    value.entries.flatMap(({ key, value: inner }) => {
      const [name, whole] = [formOf(key), formOf(path)];
      if (name === whole) return inner;
      return whole.startsWith(`${name}.`) ? valuesAt(inner, path.slice(key.length + 1)) : [];
    });
  const isExact = value.entries.some(({ key }) => path === key || path.startsWith(`${key}.`));
  return find((text) => (isExact ? text : text.toLowerCase()));
}

/** What `answer.field` holds. Its last part counts as a key does, so `pass` reads `"pass": true`. */
export function answerAtPath(objects: JsonValue[], path: string, vocabulary: Vocabulary): Statement {
  const key = path.split('.').at(-1)!;
  const fields = objects.flatMap((object) => valuesAt(object, path));
  const statements = fields.map((value) =>
    readField({ key, name: nameOf(key), keySpan: value, value, depth: 0 }, vocabulary),
  );
  return agreed(statements) ?? { reason: 'noField' };
}
