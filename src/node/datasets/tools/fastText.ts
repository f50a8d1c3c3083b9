import type { TableRecord } from '../../../core/data/table';

const labelToken = /(?:^|\s)__label__(\S+)/g;

export const isFastText = (text: string): boolean =>
  /^\s*__label__\S+\s|^\s*[^\r\n\t]*[^\s,;|] __label__[^\s,;"]+ *(?:[\r\n]|$)/.test(text.slice(0, 100_000));

/** Makes the one cell of each line two: its text, and its label or a list of its labels. */
export function splitFastText(lines: TableRecord[]): TableRecord[] {
  return lines.map(({ cells: [line], ...place }) => {
    const labels = [...line!.matchAll(labelToken)].map(([, label]) => label!);
    const text = line!.replace(labelToken, '').trim();
    return { ...place, cells: [text, labels.length > 1 ? JSON.stringify(labels) : (labels[0] ?? '')] };
  });
}
