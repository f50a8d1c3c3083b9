import { bisectLeft, bisectRight } from 'd3-array';
import type { Span } from '../source';
import { plainOf, type PlainText } from './plainText';
import type { Found } from './statement';
import type { Vocabulary } from './vocabulary';

// Every look around a place is this short, so that reading takes time in step with a reply's length.
const reach = 300;

const sentenceEnd =
  /\n|。\n?|(?:(?<!\.|\b(?:\p{L}\.\p{L}|vs))\.|[!?]{1,3})["'*_`)\]]{0,4}[ \n]|[!?](?=\P{ASCII})/gu;

/** A reply, or a part of one, as plain text with its sentences and the answers that it mentions. Places are in `text`. */
export class Passage {
  readonly text: string;
  readonly mentions: Found[] = [];
  /** Where it restates the labels' scale, as in "out of 5". */
  readonly scales = new Map<number, Span>();
  readonly sentenceStarts: number[];
  private readonly mentionStarts: number[];
  private readonly plain: PlainText;

  constructor(
    private readonly original: string,
    readonly vocabulary: Vocabulary,
  ) {
    this.plain = plainOf(original);
    this.text = this.plain.text;
    const ends = [...this.text.matchAll(sentenceEnd)].map(({ 0: mark, index }) => index + mark.length);
    this.sentenceStarts = [0, ...ends.filter((end) => end < this.text.length)];
    for (const { 0: plain, index: start, groups } of this.text.matchAll(vocabulary.pattern)) {
      const span = { start, end: start + plain.length };
      const label = groups!.scale ? undefined : vocabulary.labelOf(plain, this.written(span));
      if (groups!.scale) this.scales.set(start, span);
      else if (label !== undefined && !this.isPartOfWord(span) && !this.isOrdinaryWord(span))
        this.mentions.push({ ...span, label });
    }
    this.mentionStarts = this.mentions.map(({ start }) => start);
  }

  originOf(span: Span): Span {
    return this.plain.originOf(span);
  }

  written(span: Span): string {
    const { start, end } = this.originOf(span);
    return this.original.slice(start, end);
  }

  mentionAt(start: number): Found | undefined {
    const found = this.mentions[bisectLeft(this.mentionStarts, start)];
    return found?.start === start ? found : undefined;
  }

  mentionsIn({ start, end }: Span): Found[] {
    return this.mentions.slice(bisectLeft(this.mentionStarts, start), bisectLeft(this.mentionStarts, end));
  }

  sentenceAt(place: number): Span {
    const next = bisectRight(this.sentenceStarts, place);
    return { start: this.sentenceStarts[next - 1]!, end: this.sentenceStarts[next] ?? this.text.length };
  }

  /** The text that follows a place, up to `end` or as far as any rule looks. */
  after(place: number, end = this.text.length): string {
    return this.text.slice(place, Math.min(end, place + reach));
  }

  /** What its sentence has before a place. If that is longer than any rule looks, it begins with "…". */
  before(place: number, from = 0): string {
    const start = Math.max(from, this.sentenceAt(place).start);
    return place - start > reach
      ? `…${this.text.slice(place - reach, place)}`
      : this.text.slice(start, place);
  }

  /** As in "spam-free", "card_arrival", "N/A" and "C++". */
  private isPartOfWord({ start, end }: Span): boolean {
    return (
      /\p{L}(?:[-']|\\?_)$|\bn\/$/u.test(this.text.slice(Math.max(0, start - 3), start)) ||
      /^(?:(?:[-']|\\?_)\p{L}|[+#%])/u.test(this.text.slice(end, end + 3))
    );
  }

  /** The pronoun "I", the article "a", the "A:" that follows a "Q:", and the "no" of "no links". */
  private isOrdinaryWord(span: Span): boolean {
    const word = this.text.slice(span.start, span.end);
    if (!['i', 'a', 'no'].includes(word)) return false;
    if (word === 'i' && /^, (?:however|too|for one|personally|myself)\b/.test(this.after(span.end)))
      return true;
    if (
      word === 'a' &&
      this.after(span.end).startsWith(':') &&
      /^q:/m.test(this.text.slice(Math.max(0, span.start - reach), span.start))
    )
      return true;
    if (!/^ (?!(?:or|and|because|since)\b)["*]{0,2}[\p{L}\p{N}]/u.test(this.after(span.end))) return false;
    return word !== 'a' || this.written(span) === 'a' || !/\p{L}/u.test(this.before(span.start));
  }
}
