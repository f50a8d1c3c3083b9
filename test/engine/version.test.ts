import { readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { engineVersion } from '../../src/engine/version';
import { repository } from '../support/scratch';
import { engineOutputs, type Output, type Outputs } from './engineOutputs';

interface VersionedOutputs {
  engineVersion: number;
  outputs: Outputs;
}

const storedFile = path.join(repository, 'test', 'fixtures', 'engineOutputs.json');
const storingCommand = 'npm test -- test/engine/version.test.ts --update';

function isUnchanged(stored: Output, current: Output | undefined): boolean {
  if (typeof stored === 'string' || typeof current !== 'object') return stored === current;
  return (
    stored.values.length === current.values.length &&
    stored.values.every((before, i) => {
      const now = current.values[i] ?? null;
      return before === null || now === null ? before === now : Math.abs(before - now) <= current.tolerance;
    })
  );
}

/** What the file should hold. Until the version is raised, an output can be added to it, but none can be replaced. */
function outputsToStore(stored: VersionedOutputs, current: VersionedOutputs): VersionedOutputs {
  if (current.engineVersion > stored.engineVersion) return current;
  const remedy = `Raise engineVersion in src/engine/version.ts to ${stored.engineVersion + 1}, then run "${storingCommand}".`;
  if (current.engineVersion < stored.engineVersion)
    throw new Error(
      `engineVersion is lower than it has been, so old cached answers would be used again. ${remedy}`,
    );
  const changed = Object.entries(stored.outputs)
    .filter(([name, output]) => !isUnchanged(output, current.outputs[name]))
    .map(
      ([name, output]) =>
        `${name}\n  was ${JSON.stringify(output)}\n  now ${JSON.stringify(current.outputs[name])}`,
    );
  if (changed.length) {
    throw new Error(
      `The engine's outputs have changed, but its version has not, so users would keep the old ones from their caches. ` +
        `If you meant to change them: ${remedy}\n\n${changed.length} changed, beginning with:\n${changed.slice(0, 5).join('\n')}`,
    );
  }
  return { engineVersion: stored.engineVersion, outputs: { ...current.outputs, ...stored.outputs } };
}

/** JSON with a line for each output. */
function fileText({ engineVersion, outputs }: VersionedOutputs): string {
  const lines = Object.entries(outputs).map(
    ([name, output]) => `  ${JSON.stringify(name)}: ${JSON.stringify(output)}`,
  );
  return `{"engineVersion": ${engineVersion}, "outputs": {\n${lines.join(',\n')}\n}}\n`;
}

test("the engine's outputs change only together with its version", async () => {
  const stored = JSON.parse(readFileSync(storedFile, 'utf8')) as VersionedOutputs;
  const outputs = await engineOutputs();
  const changedEmbeddings = Object.entries(stored.outputs).filter(
    ([name, output]) => /embedd/i.test(name) && !isUnchanged(output, outputs[name]),
  );
  expect(
    changedEmbeddings,
    "Embeddings are cached by their model's revision alone. Give their cache a version first.",
  ).toEqual([]);
  const toStore = outputsToStore(stored, { engineVersion, outputs });
  await expect(fileText(toStore)).toMatchFileSnapshot(
    storedFile,
    `To store these outputs, run "${storingCommand}".`,
  );
});

describe('the stored outputs', () => {
  const scores = (...values: (number | null)[]) => ({ tolerance: 0.1, values });
  const stored = { engineVersion: 3, outputs: { ids: '[1]', scores: scores(0, null) } };
  const changing = (changes: Outputs, engineVersion = 3) => ({
    engineVersion,
    outputs: { ...stored.outputs, ...changes },
  });

  test.each<Outputs>([
    { ids: '[2]' },
    { scores: scores(0.2, null) },
    { scores: scores(NaN, null) },
    { scores: scores(0, 0) },
    { scores: scores(0) },
  ])('are replaced by %o only under a higher version', (changes) => {
    expect(() => outputsToStore(stored, changing(changes))).toThrow('Raise engineVersion');
    expect(() => outputsToStore(stored, changing(changes, 2))).toThrow('Raise engineVersion');
    expect(outputsToStore(stored, changing(changes, 4))).toEqual(changing(changes, 4));
  });

  test('do not drift by steps within the tolerance, when an output is added', () => {
    expect(outputsToStore(stored, changing({ scores: scores(0.05, null), added: '[3]' }))).toEqual(
      changing({ added: '[3]' }),
    );
  });
});
