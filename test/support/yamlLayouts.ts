import fc from 'fast-check';

export type Data = string | null | Data[] | { [key: string]: Data };

/** Picks a number below `limit`. */
export type Dice = (limit: number) => number;

export const dice: fc.Arbitrary<() => Dice> = fc
  .array(fc.noBias(fc.nat(999)), { minLength: 61, maxLength: 61 })
  .map((throws) => () => {
    let next = 0;
    return (limit) => throws[next++ % throws.length]! % limit;
  });

/** The data in one of the ways that people write YAML: in blocks or braces, with quotes, aliases and comments. */
export function laidOut(data: Record<string, Data>, roll: Dice): string {
  let notes = 0;
  const note = () => (roll(3) === 0 ? ` # note${++notes}, with: {marks}` : '');
  const text = (value: string) => (/^[\w./]+$/.test(value) && roll(4) ? value : JSON.stringify(value));
  const anchors = new Map<string, string>();
  /** An alias for data that was written before, or else perhaps an anchor. */
  const marked = (value: Data): { alias?: string; anchor: string } => {
    const key = JSON.stringify(value);
    if (anchors.has(key)) return { alias: `*${anchors.get(key)!} `, anchor: '' };
    if (value === null || roll(4)) return { anchor: '' };
    anchors.set(key, `a${anchors.size}`);
    return { anchor: `&${anchors.get(key)!} ` };
  };
  const flow = (value: Data, indent: string): string => {
    const { alias, anchor } = marked(value);
    if (alias ?? value === null) return alias ?? 'null';
    if (typeof value === 'string') return anchor + text(value);
    const isList = Array.isArray(value);
    const parts = Object.entries(value).map(
      ([key, one]) => (isList ? '' : `${text(key)}: `) + flow(one, indent),
    );
    const inner = roll(4)
      ? parts.join(', ')
      : `${parts.map((part) => `\n${indent}  ${part},${note()}`).join('')}\n${indent} `;
    return anchor + (isList ? `[${inner}]` : `{ ${inner} }`);
  };
  const block = (value: Data[] | Record<string, Data>, indent: string): string =>
    Object.entries(value)
      .map(([key, one]) => {
        const above = roll(6) ? '' : `${indent}# note${++notes}\n`;
        const lead = `${above}${indent}${Array.isArray(value) ? '-' : `${text(key)}:`}`;
        if (one === null) return `${lead}${note()}\n`;
        if (typeof one === 'string' || Object.keys(one).length === 0 || roll(3) === 0)
          return `${lead} ${flow(one, `${indent}  `)}${note()}\n`;
        const isCompact = Array.isArray(value) && roll(3) > 0;
        const inner = block(one, indent + (isCompact || roll(2) ? '  ' : '    '));
        return isCompact && !inner.trimStart().startsWith('#')
          ? `${lead} ${inner.trimStart()}`
          : `${lead}${note()}\n${inner}`;
      })
      .join('');
  return block(data, '');
}

/** The comments that `laidOut` and the tests' templates write. */
export function notesIn(text: string): string[] {
  return (text.match(/# note\d+(, with: \{marks\})?$|\{# .*? #\}/gm) ?? []).sort();
}
