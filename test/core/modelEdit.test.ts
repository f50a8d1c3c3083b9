import { expect, test } from 'vitest';
import { modelEdit } from '../../src/core/prompt/modelEdit';
import { sourceOf } from '../../src/core/source';

function edited(text: string, id: string): string {
  const { place, text: inserted } = modelEdit('p.prompty', text, id);
  const { lineStarts } = sourceOf('p.prompty', text);
  const offset = (line: number, column: number) => lineStarts[line - 1]! + column - 1;
  return (
    text.slice(0, offset(place.line, place.column)) +
    inserted +
    text.slice(offset(place.endLine, place.endColumn))
  );
}

test.each([
  ['model: old/one # note\nname: x', 'model: a/b # note\nname: x'],
  ['name: x', 'model: a/b\nname: x'],
  ['model:\nname: x', 'model: a/b\nname: x'],
  ['model: { id: old/one, weights: int4 }', 'model: { id: a/b, weights: int4 }'],
  [
    'model:\n  id: old/one\n  revision: v1\n  device: cpu\nname: x',
    'model: { id: a/b, device: cpu }\nname: x',
  ],
  ['model:\n  api: chat\nname: x', 'model: a/b\nname: x'],
  ['model: { id: llama, url: "http://localhost/v1" }', 'model: a/b'],
  [
    'model: gpt-4\nmetadata:\n  assay: { model: { column: c }, data: d }',
    'model: gpt-4\nmetadata:\n  assay: { model: a/b, data: d }',
  ],
])('choosing a model rewrites %j', (before, after) => {
  expect(edited(`---\n${before}\n---\nbody`, 'a/b')).toBe(`---\n${after}\n---\nbody`);
});

test('a prompt without front matter gets some, and an odd path is quoted', () => {
  expect(edited('body', 'C:\\my models')).toBe('---\nmodel: "C:\\\\my models"\n---\nbody');
});
