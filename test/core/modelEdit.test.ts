import { expect, test } from 'vitest';
import { withLocalModel } from '../../src/core/prompt/modelEdit';
import { withFrontMatter } from '../../src/core/prompt/settingEdit';

const edited = (text: string, id: string) =>
  withFrontMatter('p.prompty', text, (yaml) => withLocalModel(yaml, id));

test.each([
  ['model: old/one # note\nname: x', 'model: a/b # note\nname: x'],
  ['name: x', 'name: x\nmodel: a/b'],
  ['model: # todo', 'model: a/b # todo'],
  ['model:\nname: x', 'model: a/b\nname: x'],
  ['model: { id: old/one, weights: int4 }', 'model: { id: a/b, weights: int4 }'],
  [
    'model:\n  id: old/one\n  revision: v1 # tested\n  device: cpu\nname: x',
    'model:\n  id: a/b\n  # tested\n  device: cpu\nname: x',
  ],
  [
    'model:\n  id: gpt-4\n  api: chat',
    'model:\n  id: gpt-4\n  api: chat\nmetadata:\n  assay:\n    model: a/b',
  ],
  ['model: { id: a/b, revision: v1 }', 'model: { id: a/b, revision: v1 }'],
  ['model: { id: llama, url: "http://localhost/v1" }', 'model: { id: a/b }'],
  [
    'model: gpt-4\nmetadata:\n  assay: { model: { column: c }, data: d }',
    'model: gpt-4\nmetadata:\n  assay: { model: { id: a/b }, data: d }',
  ],
])('choosing a model rewrites %j', (before, after) => {
  expect(edited(`---\n${before}\n---\nbody`, 'a/b')).toBe(`---\n${after}\n---\nbody`);
});

test('a prompt without front matter gets some, and an odd path is quoted', () => {
  expect(edited('body', 'C:\\my models')).toBe('---\nmodel: "C:\\\\my models"\n---\nbody');
});
