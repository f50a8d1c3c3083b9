import type { Span } from '../source';

const commonTags = /<(?<closes>\/)?(?:think|thinking|thought|reasoning)>|\[(?<alsoCloses>\/)?THINK\]/gi;

// The marks of single families. The last is gpt-oss's, which a server may send without its control tokens.
const openings =
  /<(?:seed:think|scratchpad)>|◁think▷|<\|(?:begin_of_thought|START_THINKING)\|>|<\|channel>thought|<\|channel\|>analysis|^\s{0,9}(?:assistant)?analysis(?=\p{Lu})/u;
const closings =
  /<\/(?:seed:think|scratchpad)>|◁\/think▷|<\|(?:end_of_thought|END_THINKING)\|>|<channel\|>|<\|channel\|>final(?: ?<\|constrain\|>\w{1,20})?|assistantfinal|(?<=[.\n] ?)assistant\s{1,2}final/u;
const familyMarks = new RegExp(`${openings.source}|(?<closes>${closings.source})`, 'gu');

const endOfTurn = /<\|(?:im_end|eot_id|return|endoftext)\|>|<end_of_turn>|<\/s>\s{0,9}$/;
const controlToken = /<\|\w{1,30}\|>/g;

/** A text with some stretches, which are in order, turned into line breaks. Places in it stay what they were. */
export function blanked(text: string, spans: Span[]): string {
  const kept = spans.map(
    ({ start, end }, i) => text.slice(spans[i - 1]?.end ?? 0, start) + '\n'.repeat(end - start),
  );
  return kept.join('') + text.slice(spans.at(-1)?.end ?? 0);
}

/** Thinking may lack its opening mark, which the chat template wrote, or its closing one, as it was cut off. */
function withoutMarked(text: string, marks: RegExp): string {
  let spans: Span[] = [];
  let opened: number | undefined;
  for (const { 0: mark, index, groups } of text.matchAll(marks)) {
    const end = index + mark.length;
    if (!(groups!.closes ?? groups!.alsoCloses)) opened ??= index;
    else if (opened === undefined) spans = [{ start: 0, end }];
    else {
      spans.push({ start: opened, end });
      opened = undefined;
    }
  }
  return blanked(text, opened === undefined ? spans : [...spans, { start: opened, end: text.length }]);
}

interface WithoutThinking {
  text: string;
  /** Where `text` begins in the reply. */
  offset: number;
  /** The place in the reply that a stored `match` counts from: the first character outside the common tags. */
  matchOrigin: number;
}

export function withoutThinking(reply: string): WithoutThinking {
  const indentOf = (text: string) => text.length - text.trimStart().length;
  const untagged = withoutMarked(reply, commonTags);
  const turn = withoutMarked(untagged, familyMarks).split(endOfTurn, 1)[0]!;
  const whole = turn.replace(controlToken, (token) => ' '.repeat(token.length));
  return { text: whole.trim(), offset: indentOf(whole), matchOrigin: indentOf(untagged) };
}
