import { quote } from '../names';
import { exampleLoopAround, fieldsOfRow } from '../prompt/exampleLoop';
import { spliced, type Span } from '../source';
import { readsIn, type Read } from '../template/reads';
import { fieldText, variableText } from '../template/writing';
import type { Draft } from './draft';
import { mostChoices, offer, type Fix } from './offer';
import { blocksIn, tagsIn, turnsIn } from './outline';

const holds = (outer: Span, inner: Span) => outer.start <= inner.start && inner.end <= outer.end;

/** For gold in a template. There are `columns` if it is all that the template reads, and so cannot just be removed. */
export function goldFixes(draft: Draft, span: Span, columns: string[]): Fix[] {
  const reads = readsIn(draft.template);
  const gold = reads.find((read) => holds(read, span));
  if (!gold) return [];
  const changedTo = (name: string) => spliced(draft.source.text, { ...gold, text: name });
  const loop = exampleLoopAround(gold);
  if (loop) {
    // A condition compares gold with the file's values, which need not be the answers.
    const meant =
      loop.variable + (gold.tag === 'if' ? fieldsOfRow(gold) : ['expected']).map(fieldText).join('');
    return offer(`Change to ${meant}`, changedTo(meant), true);
  }
  if (columns.length === 0) return removal(draft, gold, reads);
  const written = (column: string) => (gold.isLocal ? gold.name + fieldText(column) : variableText(column));
  return columns
    .slice(0, mostChoices)
    .flatMap((column) => offer(`Change to ${quote(column)}`, changedTo(written(column))));
}

/** A condition or a loop on gold goes with its text, which would give the answer away too. */
function removal(draft: Draft, gold: Read, reads: Read[]): Fix[] {
  const { text } = draft.source;
  const tags = tagsIn(draft);
  const tag = tags.find((one) => holds(one, gold))!;
  const block = blocksIn(draft).find(({ start }) => start === tag.start);
  const removed = block ?? tag;

  const isGold = ({ name, fields }: Read) => name === gold.name && fields.join() === gold.fields.join();
  const isFromGold = ({ isLocal, sources }: Read) => isLocal && sources.includes(gold.name);
  const takesMore =
    reads.some((read) => holds(removed, read) && !isGold(read) && !isFromGold(read)) ||
    turnsIn(draft).some(({ start }) => removed.start < start && start < removed.end);
  const isNeeded = gold.tag === 'set' ? reads.some(isFromGold) : gold.tag === 'if' && !block;
  if (takesMore || isNeeded) return [];

  const comments = tags.filter((one) => one.mark === '#' && holds(removed, one));
  const kept = comments.map(({ start, end }) => text.slice(start, end)).join('');
  return offer(
    block ? 'Remove it, with its block' : 'Remove it',
    spliced(text, { ...removed, text: kept }),
    !block,
  );
}
