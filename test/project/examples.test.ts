import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { firstModel } from '../../src/core/authoring/firstPrompt';
import { assay } from '../support/cli';
import { startMockHub } from '../support/mockHub';
import { outsideFile } from '../support/outsideFiles';
import { referenceModel } from '../support/reference';
import { repository, scratchFolder } from '../support/scratch';

function copyOf(example: string): string {
  const folder = scratchFolder();
  cpSync(path.join(repository, 'examples', example), folder, { recursive: true });
  return folder;
}

const pages = [
  'README.md',
  ...readdirSync(path.join(repository, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
].flatMap((page) => {
  const text = readFileSync(path.join(repository, page), 'utf8');
  const blocks = (language: string) =>
    [...text.matchAll(new RegExp(`\`\`\`${language}\n([^\`]*)\`\`\``, 'g'))].map(([, block]) => block!);
  const commands = blocks('sh').flatMap((block) => block.match(/^assay [^#\n]*/gm) ?? []);
  const studies = blocks('yaml').filter((block) => block.startsWith('prompts:'));
  const files = [...text.matchAll(/`(\w+\.json)`.*:\n\n```json\n([^`]*)```/g)].map(
    ([, name, json]) => [name!, json!] as const,
  );
  return commands.length + studies.length ? { page, commands, studies, files } : [];
});

test.each(pages)(
  'the commands and studies in $page run on the example',
  async ({ commands, studies, files }) => {
    const hub = await startMockHub(referenceModel('llama'), firstModel);
    onTestFinished(() => hub.close());
    const caches = { HF_HUB_CACHE: scratchFolder(), ASSAY_CACHE: scratchFolder() };
    // A readout needs the real embedding model, which the mock hub lacks.
    if (commands.some((command) => /learn|improve/.test(command)))
      await assay(
        copyOf('tickets'),
        ['eval', 'to-improve.prompty', '--set', 'model={ baseline: embedding }'],
        caches,
      );
    const env = { ...caches, HF_ENDPOINT: hub.endpoint };
    const folder = copyOf('tickets');
    studies.forEach((study, i) => writeFileSync(path.join(folder, `${i}.assay.yaml`), study));
    // A block of JSON after "`NAME.json`…:" is a file that the commands need.
    for (const [name, content] of files) writeFileSync(path.join(folder, name), content);
    let run = '';
    for (const command of [...commands, ...studies.map((_, i) => `assay eval ${i}.assay.yaml --limit 5`)]) {
      const { status, stdout, stderr } = await assay(
        folder,
        command
          .replaceAll('RUN', run)
          .match(/'[^']*'|\S+/g)!
          .slice(1)
          .map((word) => word.replaceAll("'", '')),
        env,
      );
      run = /^Run (\S+)$/m.exec(stdout)?.[1] ?? run;
      // The model's weights are random, so it misses any gate.
      expect(status, `${command}: ${stderr}`).toBe(command.includes('--min ') ? 1 : 0);
    }
  },
);

test.each(['tickets', 'orders'])('the prompts of %s have no error or warning', async (example) => {
  const folder = copyOf(example);
  const files = readdirSync(folder).filter((name) => name.endsWith('.prompty'));
  expect(await assay(folder, ['check', ...files])).toMatchObject({ status: 0, stdout: '' });
});

const data = outsideFile('data');

describe.skipIf(!data)('a recipe has no error or warning, given its data', () => {
  test.each([['sexism', 'exist'], ['payees'], ['tweets'], ['relevance'], ['emotions']])(
    '%s',
    async (...sources) => {
      const folder = copyOf(sources[0]);
      for (const source of sources)
        for (const name of readdirSync(path.join(data!, source)))
          cpSync(path.join(data!, source, name), path.join(folder, 'data', name));
      const files = readdirSync(folder).filter((name) => /\.(prompty|yaml)$/.test(name));
      expect(await assay(folder, ['check', ...files])).toMatchObject({ status: 0, stdout: '' });
    },
  );
});
