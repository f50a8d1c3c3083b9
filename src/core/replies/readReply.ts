import { listItems } from '../data/lists';
import type { Reply } from '../results/run';
import { answerFields, answerPart } from './answerPart';
import type { AnswerFinder, Found } from './findAnswer';

export interface ReadReply {
  /** Its span is in the reply as given. */
  found?: Found;
  /** It has words besides an answer and the wrapping around it. Thinking does not count. */
  saidMore: boolean;
}

const blanked = (text: string) => ' '.repeat(text.length);

const thinkingTag = /<(\/?)(?:think|thinking|thought|reasoning)>|\[(\/?)THINK\]/gi;

/**
 * A reply without its thinking, which may lack its opening tag, as the template wrote that, or its closing one, as it
 * was cut off. Offsets in `text`, plus `offset`, are those of the reply.
 */
export function withoutThinking(reply: string): { text: string; offset: number } {
  let [kept, open] = ['', false];
  for (const { 0: tag, 1: slash, 2: otherSlash, index } of reply.matchAll(thinkingTag)) {
    const isClosing = Boolean(slash ?? otherSlash);
    if (isClosing && !open) kept = blanked(kept);
    kept +=
      (open || isClosing ? blanked(reply.slice(kept.length, index)) : reply.slice(kept.length, index)) +
      blanked(tag);
    open = !isClosing;
  }
  const whole = open ? kept : kept + reply.slice(kept.length);
  return { text: whole.trim(), offset: whole.length - whole.trimStart().length };
}

const jsonKey = /[{,]\s*["'][^"'\n]{0,100}["']\s*:/g;

export function readReply(reply: Reply, find: AnswerFinder): ReadReply {
  if (reply.isRefusal) return { saidMore: reply.text !== '' };
  const { text: whole, offset } = withoutThinking(reply.text);
  if (reply.item) {
    const items = readList(reply.text, find);
    if (items)
      return { found: items.length === reply.item.of ? items[reply.item.index] : undefined, saidMore: false };
  }

  const part = reply.match === undefined ? answerPart(whole, find) : undefined;
  // A key is no answer, or {"relevant": false} would be one.
  const text = whole.replace(jsonKey, blanked);
  const [start, end] =
    reply.match === undefined ? [part?.start ?? 0, part?.end ?? text.length] : (reply.match ?? [0, 0]);
  const source = reply.match === undefined ? text : whole;
  const found = find(source.slice(start, end), reply.isCutOff && end === text.length);
  if (!found) return { saidMore: text !== '' };

  const before = text.slice(0, part?.announced ?? start) + text.slice(start, start + found.start);
  const others = `${before} ${text.slice(start + found.end)}`.replace(/```\w*|<\/answer>/g, '');
  const shift = offset + start;
  return {
    found: { ...found, start: shift + found.start, end: shift + found.end },
    saidMore: /[\p{L}\p{N}]/u.test(others),
  };
}

/**
 * What each item of a reply's last list says, or undefined if it has no list. An item must be an answer and nothing
 * more, or a list of the rows' own texts could pass for one of answers.
 */
export function readList(reply: string, find: AnswerFinder): (Found | undefined)[] | undefined {
  const { text, offset } = withoutThinking(reply);
  const list = [...text.matchAll(/\[([^[\]]*)\]/g)].at(-1);
  if (!list) return undefined;
  const inside = list[1]!;
  const start = offset + list.index + 1;
  const items = inside.trimStart().startsWith('{')
    ? [...inside.matchAll(/\{[^{}]*\}/g)].map(({ 0: object, index }) => {
        const field = answerFields(object).at(-1);
        return field && listItems(field[1]!, start + index + field.indices![1]![0])[0];
      })
    : listItems(inside, start);
  return items.map((item) => {
    const found = item?.text ? find(item.text) : undefined;
    if (!found || /[\p{L}\p{N}]/u.test(item!.text!.slice(0, found.start) + item!.text!.slice(found.end)))
      return undefined;
    return { label: found.label, start: item!.start, end: item!.end };
  });
}
