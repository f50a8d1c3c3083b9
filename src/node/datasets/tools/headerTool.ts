/** A tool whose export has more than one row of headings. */
export interface HeaderTool {
  name: string;
  /**
   * How many of the rows `below` the header belong to it, and any better names for the columns. `lines` has each row's
   * line, the header's first.
   */
  inspect(
    names: string[],
    below: string[][],
    lines: number[],
  ): { extraRows: number; names?: string[] } | undefined;
}

/** A heading without its case, spaces or punctuation. */
export const squeezed = (heading = '') => heading.toLowerCase().replace(/[^a-z]/g, '');

/** Where two columns have one name, each gets its group's heading before it. */
export function toldApart(names: string[], groups: (string | undefined)[]): string[] {
  return names.map((name, i) =>
    name && groups[i] && names.indexOf(name) !== names.lastIndexOf(name) ? `${groups[i]}: ${name}` : name,
  );
}
