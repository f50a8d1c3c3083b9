import path from 'node:path';
import { Parser } from 'saxen';
import type { WorkbookParts } from './workbookParts';

// What a workbook says of its cells besides their values, which the library that reads those leaves out.

/** Rows count from 1, and columns from 0. */
export interface CellAddress {
  row: number;
  column: number;
}

export interface SheetNotes {
  /** The first and the last cell of each merged range. */
  merges: [CellAddress, CellAddress][];
  /** Formulas whose results were never worked out. */
  uncomputed: CellAddress[];
}

export function addressOf(reference = ''): CellAddress {
  const [, letters = '', row] = /^\$?([A-Z]+)\$?(\d+)$/.exec(reference) ?? [];
  return {
    row: Number(row),
    column: [...letters].reduce((sum, letter) => 26 * sum + letter.charCodeAt(0) - 64, 0) - 1,
  };
}

export const withoutPrefix = (name: string) => name.slice(name.indexOf(':') + 1);

/** The attributes of each element of one name. */
function elementsIn(xml: string, wanted: string): Record<string, string | undefined>[] {
  const found: Record<string, string>[] = [];
  new Parser()
    .on('openTag', (name, attributes, decode) => {
      if (withoutPrefix(name) !== wanted) return;
      found.push(
        Object.fromEntries(
          Object.entries(attributes()).map(([key, value]) => [withoutPrefix(key), decode(value)]),
        ),
      );
    })
    .parse(xml);
  return found;
}

export const xmlOf = (parts: WorkbookParts, part: string): string => parts.get(part)?.toString() ?? '';

/** Each sheet with the path of its part. */
export function sheetsIn(parts: WorkbookParts): { name: string; part: string }[] {
  const relations = elementsIn(xmlOf(parts, 'xl/_rels/workbook.xml.rels'), 'Relationship');
  const targets = new Map(relations.map(({ Id, Target }) => [Id, Target]));
  return elementsIn(xmlOf(parts, 'xl/workbook.xml'), 'sheet').map(({ name = '', id }) => ({
    name,
    part: path.posix.resolve('/xl', targets.get(id) ?? '').slice(1),
  }));
}

export function notesOnSheet(parts: WorkbookParts, sheet: string): SheetNotes {
  const workbook = xmlOf(parts, 'xl/workbook.xml');
  const xml = xmlOf(parts, sheetsIn(parts).find(({ name }) => name === sheet)?.part ?? '');
  const merges = (xml.includes('mergeCell') ? elementsIn(xml, 'mergeCell') : []).map(({ ref = '' }) => {
    const [first, last = first] = ref.split(':');
    return [addressOf(first), addressOf(last)] satisfies [CellAddress, CellAddress];
  });
  const awaitsCalculation = /^(1|true)$/.test(elementsIn(workbook, 'calcPr')[0]?.fullCalcOnLoad ?? '');
  return { merges, uncomputed: /<(\w+:)?f[ >/]/.test(xml) ? uncomputedIn(xml, awaitsCalculation) : [] };
}

/**
 * A library that writes a formula stores no result, or a 0 in its place, and asks for the workbook to be calculated
 * when it is opened. A 0 is a real result where another formula in its column has some other.
 */
function uncomputedIn(xml: string, awaitsCalculation: boolean): CellAddress[] {
  const formulas: (CellAddress & { result: string; isText: boolean })[] = [];
  let cell = { attributes: {} as Record<string, string>, hasFormula: false, result: '' };
  let element = '';
  new Parser()
    .on('openTag', (name, attributes) => {
      element = withoutPrefix(name);
      if (element === 'c') cell = { attributes: attributes(), hasFormula: false, result: '' };
      if (element === 'f') cell.hasFormula = true;
    })
    .on('text', (text) => {
      if (element === 'v') cell.result += text;
    })
    .on('closeTag', (name) => {
      element = '';
      const { attributes, hasFormula, result } = cell;
      if (withoutPrefix(name) === 'c' && hasFormula)
        formulas.push({ ...addressOf(attributes.r), result, isText: attributes.t === 'str' });
    })
    .parse(xml);
  const computed = new Set(
    formulas.filter(({ result }) => !['', '0'].includes(result)).map(({ column }) => column),
  );
  return formulas.filter(
    ({ result, isText, column }) =>
      (result === '' && !isText) || (awaitsCalculation && !computed.has(column)),
  );
}
