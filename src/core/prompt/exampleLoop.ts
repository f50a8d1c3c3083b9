import { error, warning, type Diagnostic } from '../diagnostics';
import { fold, quote } from '../names';
import { placeOf } from '../source';
import { readsIn, type Loop, type Read } from '../template/reads';
import { fieldText } from '../template/writing';
import type { Prompt } from './prompty';
import type { Bindings } from './variables';

/** The template's names that stand for the judged row, or for a cell of it. */
export function rowNamesIn({ variables }: Bindings): string[] {
  return [...variables].flatMap(([name, { kind }]) => (kind === 'column' || kind === 'row' ? name : []));
}

export function exampleLoopAround({ loops }: Read): Loop | undefined {
  return loops.find(({ sources }) => sources.includes('examples'));
}

/** The fields that lead to the same cell in an example. */
export function fieldsOfRow({ name, fields }: Read): string[] {
  return name === 'row' ? fields : [name, ...fields];
}

/**
 * The judged row, shown in the loop over the examples in place of the example: every example then has the same text,
 * with another label. Showing the two side by side, or testing the row, is sound.
 */
export function rowAmongExamples(
  { template, source }: Prompt,
  bindings: Bindings,
  hasColumn: (name: string) => boolean,
): Diagnostic[] {
  if (bindings.variables.get('examples')?.kind !== 'examples') return [];
  const rowNames = rowNamesIn(bindings);
  const shown = readsIn(template).filter(({ tag }) => tag !== 'if');
  return shown.flatMap((read) => {
    const loop = exampleLoopAround(read);
    if (!loop || !read.sources.some((name) => rowNames.includes(name))) return [];
    const place = placeOf(source, read);
    const written = quote(source.text.slice(read.start, read.end));
    const cause = `${written} comes from the row being judged, so it is the same in every example.`;
    const ofExample = shown.filter((one) => one.name === loop.variable && one.loops.includes(loop));
    if (read.isLocal) {
      // What was set inside the loop is reported where it was set.
      const isSetInLoop = shown.some(
        (one) => one.loops.includes(loop) && !one.isLocal && read.sources.includes(one.name),
      );
      return isSetInLoop || ofExample.some(({ fields }) => fields[0] !== 'expected')
        ? []
        : [error(place, `${cause} Show a column of the example, as in ${loop.variable}.text.`)];
    }
    const fields = fieldsOfRow(read);
    const column = fields.join('.');
    if (ofExample.some((one) => fold(one.fields.join('.')) === fold(column))) return [];
    if (!hasColumn(column))
      return [
        warning(place, `${cause} The examples have no such column. Add it, or move this out of the loop.`),
      ];
    const meant = loop.variable + fields.map(fieldText).join('');
    const message = `${cause} For the example's own value, write ${meant}. If you mean the row's value, give it a name before the loop, with {% set %}.`;
    return [error(place, message, { code: 'rowAmongExamples', meant })];
  });
}
