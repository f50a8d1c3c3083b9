import { fieldsOfRow } from '../prompt/exampleLoop';
import { spliced, type Span } from '../source';
import { readsIn } from '../template/reads';
import { fieldText } from '../template/writing';
import type { Draft } from './draft';
import { askingEnd, blocksIn, lineAround, tagsIn, turnsIn } from './outline';

/**
 * The text with a loop in which each example is asked in the words that the row is: as earlier turns, or inside the
 * row's own turn. Undefined where no loop could.
 */
export function withExampleTurns(
  draft: Draft,
  rowNames: string[],
  form: 'turns' | 'inline' = 'turns',
): string | undefined {
  const { text } = draft.source;
  const reads = readsIn(draft.template);
  const ofRow = reads.filter(({ sources }) => sources.some((name) => rowNames.includes(name)));
  const firstShown = ofRow.find(({ tag }) => tag !== 'set');
  const own = ofRow.filter(({ isLocal }) => !isLocal);
  // An example's `expected` is its label, and hides a column of that name.
  if (!firstShown || own.some((read) => fieldsOfRow(read)[0] === 'expected')) return undefined;

  const [blocks, tags, turns] = [blocksIn(draft), tagsIn(draft), turnsIn(draft)];
  const wholeLines = (span: Span): Span => {
    const all = [...blocks, ...tags].find(({ start, end }) => start <= span.start && span.end <= end) ?? span;
    return { start: lineAround(text, all.start).start, end: lineAround(text, all.end).end };
  };
  const users = turns.filter(({ role }) => role === 'user');
  const turn = users.find(({ end }) => end > firstShown.start) ?? users.at(-1);
  // Without a user turn, the row's lines become one.
  const asked = { start: turn?.start ?? wholeLines(firstShown).start, end: askingEnd(draft) };
  if (blocks.some(({ start, end }) => start < asked.start && asked.start < end)) return undefined;
  const question = { start: turn ? lineAround(text, turn.start).end + 1 : asked.start, end: asked.end };

  // What the lines before the question read of the row, each example needs as well.
  const lines = ofRow.filter(({ start }) => start < asked.start).map(wholeLines);
  const earlier = [...new Map(lines.map((span) => [span.start, span])).values()];
  if (earlier.some(({ start, end }) => turns.some((one) => start <= one.start && one.start < end)))
    return undefined;

  const variable = reads.some(({ name }) => name === 'example') ? 'one_example' : 'example';
  const forExample = (span: Span) =>
    own
      .filter(({ start, end }) => span.start <= start && end <= span.end)
      .reduceRight(
        (all, { name, start }) =>
          spliced(all, {
            start: start - span.start,
            end: start - span.start + name.length,
            text: name === 'row' ? variable : variable + fieldText(name),
          }),
        text.slice(span.start, span.end),
      )
      .trimEnd();
  const asking = [...earlier, question].map(forExample).filter(Boolean);
  if (form === 'inline') {
    if (!turn || turn !== turns.findLast(({ opening }) => opening)) return undefined;
    const cue = asking.at(-1)?.endsWith(':') ? '' : '\nAnswer:';
    const loop = `{% for ${variable} in examples %}\n${asking.join('\n')}${cue} {{ ${variable}.expected }}\n\n{% endfor %}\n`;
    return spliced(text, {
      ...question,
      text: `${loop}${text.slice(question.start, question.end).trimEnd()}${cue}\n`,
    });
  }
  const loop = [
    `{% for ${variable} in examples %}`,
    'user:',
    ...asking,
    'assistant:',
    `{{ ${variable}.expected }}`,
    '{% endfor %}',
    ...(turn ? [] : ['user:']),
  ];
  return spliced(text, { start: asked.start, end: asked.start, text: `${loop.join('\n')}\n` });
}
