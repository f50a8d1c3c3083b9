import type { Span } from '../source';
import type { AnswerFinder } from './findAnswer';

/** Where a reply says that its answer is. What announces it begins at `announced`. */
export interface AnswerPart extends Span {
  announced: number;
}

const answerKeys =
  'final_answer|answer|label|category|class|classification|verdict|prediction|sentiment|intent';
const field = new RegExp(`["'](?:${answerKeys})["']\\s*:\\s*("[^"]*"?|'[^']*'?|[^,}\\n]*)`, 'dgi');

// What follows, on its line or the next, in a code fence or not.
const rest = '[*_\\s`]*(?:(?<=```)\\w+\\n)?(?=(.{0,2000}))';
const colon = '[*_ ]{0,4}[:：]';
const lineStart = '^[ \\t>*_#`-]*(?:\\d+\\. [*_]*)?';

/** From the plainest way to announce an answer to the least. A `doubtful` one counts only if an answer follows. */
const announcements = [
  { pattern: new RegExp(`${lineStart}(?:(?:final|my)[ _])?answer${colon}${rest}`, 'dgim') },
  // Mid-line, it must not be the noun of "does not give the answer: …".
  { pattern: new RegExp(`(?:[Ff]inal[ _][Aa]nswer|(?<![A-Za-z])(?:Answer|ANSWER))${colon}${rest}`, 'dg') },
  { pattern: /<answer>\s*(?=([^<]*))/dgi },
  {
    pattern: new RegExp(`${lineStart}(?:final )?(?:${answerKeys})${colon}${rest}`, 'dgim'),
    isDoubtful: true,
  },
  {
    pattern: new RegExp(`\\b(?:the|my|final) answer is:?[*_ "]+(?=([^.\\n]{0,200}))`, 'dgi'),
    isDoubtful: true,
    isImmediate: true,
  },
];

/** The fields of the outermost JSON that are named as an answer is. */
export function answerFields(text: string): RegExpExecArray[] {
  let [depth, from] = [0, 0];
  const fields = [...text.matchAll(field)].map((match) => {
    const between = text.slice(from, match.index).replace(/"(?:[^"\\\n]|\\.)*"/g, '');
    depth += between.split('{').length - between.split('}').length;
    from = match.index;
    return { match, depth };
  });
  const least = fields.reduce((so, one) => Math.min(so, one.depth), Infinity);
  return fields.flatMap((one) => (one.depth === least ? [one.match] : []));
}

/** The last "Answer:" line or the like, or JSON's field for the answer. */
export function answerPart(text: string, find: AnswerFinder): AnswerPart | undefined {
  const line = announcements
    .map(({ pattern, isDoubtful, isImmediate }) =>
      [...text.matchAll(pattern)].findLast(([, after]) => {
        const found = isDoubtful && find(after!);
        return !isDoubtful || (found && (!isImmediate || found.start === 0));
      }),
    )
    .find(Boolean);
  const fields = answerFields(text);
  const named = fields.findLast(([, value]) => find(value!)) ?? fields.at(-1);
  const isJson = /^(?:```\w*\s*)?\[?\s*\{/.test(text);
  const chosen = named && (!line || named.index > line.index || isJson) ? named : line;
  if (!chosen) return undefined;
  const [start, end] = chosen.indices![1]!;
  return { start, end, announced: chosen.index };
}
