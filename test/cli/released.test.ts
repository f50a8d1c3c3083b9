import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { assay } from '../support/cli';
import { outputsOf, releasedProject } from '../support/releasedProject';
import { repository } from '../support/scratch';

test('a script that follows the released docs finds every field, with the value that it had', async () => {
  const folder = releasedProject();
  const outputs = await outputsOf(folder, async (args) => {
    const { status, stdout, stderr } = await assay(folder, args);
    expect(status, stderr).toBe(0);
    return stdout;
  });
  const released = readFileSync(path.join(repository, 'test/fixtures/releasedCommands/outputs.json'), 'utf8');
  expect(outputs).toMatchObject(JSON.parse(released) as object);
});
