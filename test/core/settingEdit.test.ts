import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withSettings } from '../../src/core/prompt/settingEdit';
import { parseYaml } from '../../src/core/settings/tree';
import { scalarText } from '../../src/core/settings/yamlText';

const own = '---\nmetadata:\n  assay:\n';

test.each([
  ['no front matter', 'Hi', `${own}    data: d.csv\n---\nHi`],
  ['an empty one', '---\n---\nHi', `${own}    data: d.csv\n---\nHi`],
  [
    'no metadata',
    '---\nname: x # mine\n---\nHi',
    '---\nname: x # mine\nmetadata:\n  assay:\n    data: d.csv\n---\nHi',
  ],
  ['an empty section', `${own}name: x\n---\n`, `${own}    data: d.csv\nname: x\n---\n`],
  [
    'other settings',
    `${own}      labels:\n        - 007 # kept\nname: x\n---\n`,
    `${own}      labels:\n        - 007 # kept\n      data: d.csv\nname: x\n---\n`,
  ],
  [
    'a block to replace',
    `${own}    data:\n      file: a\n      label: b\n    positive: x\n---\n`,
    `${own}    data: d.csv\n    positive: x\n---\n`,
  ],
  [
    'braces',
    '---\nmetadata: { tags: [a] }\n---\n',
    '---\nmetadata: { tags: [a], assay: { data: d.csv } }\n---\n',
  ],
  [
    'Windows line ends',
    `${own}    data: a # mine\n---\n`.replaceAll('\n', '\r\n'),
    `${own}    data: d.csv # mine\n---\n`,
  ],
])('a setting is written into a prompt with %s', (_, before, after) => {
  expect(withSettings('p.prompty', before, { data: 'd.csv' })).toBe(after);
});

test("a model's name goes where other tools read it, unless they have settings there", () => {
  expect(withSettings('p', '---\nmodel: a/b\n---\n', { model: 'c/d' })).toBe('---\nmodel: c/d\n---\n');
  expect(withSettings('p', '---\nmodel: { api: chat }\n---\n', { model: 'c/d' })).toContain(
    '{ api: chat }\nmetadata:\n  assay:\n    model: c/d',
  );
});

test('any text comes back from its YAML', () => {
  const text = fc.oneof(
    fc.string({ unit: 'grapheme' }),
    fc.string(),
    fc.constantFrom('null', '~', 'a: b', 'a #b', '- a', '...', 'a\nb'),
  );
  const property = fc.property(text, (given) => {
    const { tree } = parseYaml(`{ key: [${scalarText(given)}] }`, () => undefined);
    expect(tree?.kind === 'map' && tree.entries.get('key')).toMatchObject({
      items: [{ kind: 'text', text: given }],
    });
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
