import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import {
  treeAt,
  withItemAt,
  withKeyAt,
  withoutEntryAt,
  withTreeAt,
  withValueAt,
} from '../../src/core/settings/yamlEdit';
import { dice, laidOut, notesIn, type Data } from '../support/yamlLayouts';

const keys = fc.constantFrom('a', 'b', 'c', 'odd key');
const { map } = fc.letrec<{ data: Data; map: Record<string, Data> }>((tie) => ({
  data: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom('x', 'y', 'a # b', null),
    fc.array(tie('data'), { maxLength: 3 }),
    tie('map'),
  ),
  map: fc.dictionary(keys, tie('data'), { noNullPrototype: true }),
}));

function pathsIn(data: Data): string[][] {
  if (typeof data !== 'object' || data === null) return [];
  return Object.entries(data).flatMap(([key, inner]) => [
    [key],
    ...pathsIn(inner).map((rest) => [key, ...rest]),
  ]);
}

test('an edit changes its one entry and keeps every comment, however the YAML is laid out', () => {
  const property = fc.property(map, map, dice, (generated, other, newDice) => {
    const roll = newDice();
    const given = { first: 'x', ...generated };
    const yaml = laidOut(given, roll);
    const paths = pathsIn(given);
    const path = paths[roll(paths.length)]!;
    const key = path.at(-1)!;
    const check = (edited: string, change: (holder: Record<string, Data>) => unknown) => {
      const wanted = JSON.parse(JSON.stringify(given)) as Record<string, Data>;
      change(path.slice(0, -1).reduce((data, step) => data[step] as Record<string, Data>, wanted));
      expect(parse(edited), `${yaml}\n${path.join('.')}\n${edited}`).toEqual(wanted);
      expect(notesIn(edited)).toEqual(notesIn(yaml));
    };
    const { kind } = treeAt(yaml, path)!;
    const isItem = treeAt(yaml, path.slice(0, -1))!.kind === 'list';
    check(withValueAt(yaml, path, 'new'), (holder) => (holder[key] = 'new'));
    check(withTreeAt(yaml, path, treeAt(JSON.stringify(other))), (holder) => (holder[key] = other));
    check(withoutEntryAt(yaml, path), (holder) =>
      Array.isArray(holder) ? holder.splice(Number(key), 1) : Reflect.deleteProperty(holder, key),
    );
    if (kind === 'list')
      check(withItemAt(yaml, path, 'new'), (holder) => (holder[key] as Data[]).push('new'));
    else
      check(withValueAt(yaml, [...path, 'p', 'q'], 'new'), (holder) => {
        holder[key] = { ...(kind === 'map' && (holder[key] as object)), p: { q: 'new' } };
      });
    if (!isItem)
      check(withKeyAt(yaml, path, 'new'), (holder) => {
        holder.new = holder[key]!;
        Reflect.deleteProperty(holder, key);
      });
  });
  fc.assert(property, { seed: 1, numRuns: 150, endOnFailure: true });
});

test.each([
  ['a: # todo\nb: x\n', ['a'], 'a: new # todo\nb: x\n'],
  ['a: # todo\nb: x\n', ['a', 'c'], 'a: # todo\n  c: new\nb: x\n'],
  ['# only this\n', ['a'], '# only this\na: new\n'],
  ['a: |\n  # no comment\nb: x\n', ['a'], 'a: new\nb: x\n'],
  ['a: |\n  text\n', ['b'], 'a: |\n  text\nb: new\n'],
  ['a: [file: x]\n', ['a', 0, 'b'], 'a: [{ file: x, b: new }]\n'],
  ['a: { b, c: }\n', ['a', 'b'], 'a: { b: new, c: }\n'],
  ['a:\n- b: x\n- b: y\n', ['a', 0, 'c'], 'a:\n- b: x\n  c: new\n- b: y\n'],
])('%j gets a value at %j', (before, path, after) => {
  expect(withValueAt(before, path, 'new')).toBe(after);
});
