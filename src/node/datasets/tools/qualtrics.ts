import { squeezed, type HeaderTool } from './headerTool';

const ownColumns = ['startdate', 'enddate', 'responseid', 'recordeddate'];

/** Under the columns' names come the questions' texts, and in a CSV file a row of import ids. */
export const qualtrics: HeaderTool = {
  name: 'Qualtrics',
  inspect(names, below) {
    const ids = below.findIndex((cells) => cells.some((cell) => /^\s*\{\s*["']ImportId["']\s*:/.test(cell)));
    if (ids >= 0) return { extraRows: ids + 1 };
    // The oldest exports name these columns V1, V2 and so on.
    const isDescribed = (name: string, i: number) =>
      ownColumns.includes(squeezed(below[0]?.[i])) &&
      (squeezed(name) === squeezed(below[0]![i]) || /^V\d+$/.test(name));
    return names.some(isDescribed) ? { extraRows: 1 } : undefined;
  },
};
