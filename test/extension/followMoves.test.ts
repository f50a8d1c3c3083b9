import path from 'node:path';
import { expect, test } from 'vitest';
import { withPaths } from '../../src/core/authoring/movedPaths';
import { mendedPath } from '../../src/extension/runs/followMoves';
import { scratchFolder } from '../support/scratch';

const prompt = (data: string, train: string, rules: string) => `---
model: some/model # Mine
inputs: { rules: { default: ${rules} } }
metadata:
  assay:
    data: { file: ${data}, where: { file: a.csv } }
    labels: [a.csv, other]
    examples: ${train}
---
a.csv {{ text }}
`;
const written = prompt('a.csv', './train.csv', '"${file:rules.md}"');

test.each([
  ['a.csv', 'new, set.csv', 'p.prompty', prompt('"new, set.csv"', './train.csv', '"${file:rules.md}"')],
  ['train.csv', 'in/train.csv', 'p.prompty', prompt('a.csv', './in/train.csv', '"${file:rules.md}"')],
  ['p.prompty', 'in/p.prompty', 'in/p.prompty', prompt('../a.csv', '../train.csv', '"${file:../rules.md}"')],
  ['p.prompty', 'q.prompty', 'q.prompty', written],
])('when %s becomes %s, only the paths that broke change', (from, to, owner, expected) => {
  const names = ['a.csv', 'train.csv', 'rules.md', 'p.prompty'].map((name) => (name === from ? to : name));
  const folder = scratchFolder(Object.fromEntries(names.map((name) => [name, ''])));
  const [file, moves] = [
    path.join(folder, owner),
    [{ from: path.join(folder, from), to: path.join(folder, to) }],
  ];
  expect(withPaths(file, written, (one) => mendedPath(moves, file, one))).toBe(expected);
});

test("a study's prompts follow too", () => {
  const renamed = withPaths('s.assay.yaml', 'prompts: [a.prompty, b.prompty] # Both\n', (one) =>
    one.replace('b.', 'c.'),
  );
  expect(renamed).toBe('prompts: [a.prompty, c.prompty] # Both\n');
});
