import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { format } from 'prettier';
import { expect, test } from 'vitest';
import manifest from '../../package.json';
import { textOverride } from '../../src/core/settings/overrides';
import { readSettings } from '../../src/core/settings/read';
import { find, parseYaml, type Tree } from '../../src/core/settings/tree';
import { allSettings } from '../../src/core/settings/reference';
import { planned } from '../support/prompts';
import { repository } from '../support/scratch';

const read = (file: string) => readFileSync(path.join(repository, file), 'utf8');
const pages = [
  'README.md',
  ...readdirSync(path.join(repository, 'docs')).map((name) => `docs/${name}`),
].filter((name) => name.endsWith('.md'));

test('the settings page is the schema', async () => {
  const page = [
    '# Settings\n',
    "This page lists every setting. Settings go under `metadata.assay` in a [prompt](prompts.md)'s front matter. An unknown setting is an error.\n",
    'A dotted name stands for nested keys. For example, you write `data.limit` like this:\n',
    '```yaml\nmetadata:\n  assay:\n    data: { file: tickets.csv, limit: 50 }\n```\n',
    '| Setting | Meaning |',
    '| --- | --- |',
    ...allSettings().map(([key, { meaning }]) => `| \`${key}\` | ${meaning} |`),
  ];
  await expect(await format(page.join('\n'), { parser: 'markdown' })).toMatchFileSnapshot(
    '../../docs/settings.md',
  );
});

const anchorsIn = (text: string) =>
  [...text.matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title!
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

const linked = [
  ...pages,
  'CHANGELOG.md',
  ...readdirSync(path.join(repository, 'examples'))
    .filter((name) => !name.startsWith('.'))
    .map((name) => `examples/${name}/README.md`),
];

test.each(linked)('the links in %s lead to files and headings', (page) => {
  const targets = [
    ...read(page)
      .replace(/`[^`\n]*`/g, '')
      .matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]+))?\)/g),
  ];
  const isBroken = ([, name, anchor]: string[]) => {
    const file = name ? path.join(path.dirname(page), name) : page;
    return (
      !existsSync(path.join(repository, file)) ||
      (anchor !== undefined && !anchorsIn(read(file)).includes(anchor))
    );
  };
  expect(targets.filter(isBroken).map(([link]) => link)).toEqual([]);
});

test('the README lists every page', () => {
  expect(pages.slice(1).filter((page) => !read('README.md').includes(`(${page})`))).toEqual([]);
});

test("the docs' prompts have no problems", async () => {
  const prompts = pages.flatMap((page) =>
    [...read(page).matchAll(/```\w*\n(---\n[^`]*)```/g)].map(([, text]) => text!),
  );
  const files = Object.fromEntries(
    ['tickets.csv', 'train.csv'].map((name) => [name, read(`examples/tickets/${name}`)]),
  );
  files['route.json'] = /```json\n([^`]*)```/.exec(read('docs/application-prompts.md'))![1]!;
  expect(prompts.length).toBeGreaterThan(0);
  for (const prompt of prompts) expect((await planned({ prompt, files })).messages).toEqual([]);
});

test("the docs' settings fit the schema", () => {
  const blocks = pages.flatMap((page) =>
    [...read(page).matchAll(/```yaml\n(?!prompts:)([^`]*)```/g)].map(([, text]) => text!),
  );
  expect(blocks.length).toBeGreaterThan(0);
  const settingsIn = (tree: Tree) => find(tree, ['metadata', 'assay']) ?? tree;
  for (const block of blocks)
    expect(() =>
      readSettings(settingsIn(parseYaml(block, () => undefined).tree!), [textOverride('data', 'any.csv')]),
    ).not.toThrow();
});

test('every command in the palette is in the docs', () => {
  const docs = pages.map(read).join().replace(/\s+/g, ' ');
  const hidden = manifest.contributes.menus.commandPalette
    .filter(({ when }) => when === 'false')
    .map(({ command }) => command);
  expect(
    manifest.contributes.commands.filter(
      ({ command, title }) => !hidden.includes(command) && !docs.includes(title),
    ),
  ).toEqual([]);
});

test('every editor setting is in the docs', () => {
  const docs = pages.map(read).join();
  const names = Object.keys(manifest.contributes.configuration.properties);
  expect(names.filter((name) => !docs.includes(`\`${name}\``))).toEqual([]);
});

test('ONNX Runtime is the version that the transformers library pins', () => {
  const { dependencies } = JSON.parse(read('node_modules/@huggingface/transformers/package.json')) as {
    dependencies: Record<string, string>;
  };
  expect(manifest.devDependencies['onnxruntime-node']).toBe(dependencies['onnxruntime-node']);
});
