import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { unzipSync } from 'fflate';
import { beforeAll, expect, test } from 'vitest';
import { name, version } from '../../package.json';
import { referenceModel } from '../support/reference';
import { repository, scratchFolder } from '../support/scratch';

// Without what `npm test` passes down, this repository's own .npmrc among it.
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([key]) => !/^(npm_(?!config_(registry|cache|.*proxy|cafile))|ONNXRUNTIME)/i.test(key),
  ),
);
const run = (cwd: string, program: string, ...args: string[]) =>
  execFileSync(program, args, {
    cwd,
    env,
    encoding: 'utf8',
    stdio: 'pipe',
    shell: process.platform === 'win32',
  });

let clone: string;

beforeAll(() => {
  clone = scratchFolder();
  for (const file of run(
    repository,
    'git',
    'ls-files',
    '-z',
    '--cached',
    '--others',
    '--exclude-standard',
  ).split('\0'))
    if (file && existsSync(path.join(repository, file)))
      cpSync(path.join(repository, file), path.join(clone, file));
  run(clone, 'git', 'init');
  run(clone, 'git', 'add', '.');
  run(clone, 'git', '-c', 'user.name=test', '-c', 'user.email=test@localhost', 'commit', '-m', 'test');
});

function packed(): string {
  const file = path.join(clone, `${name}-${version}.tgz`);
  if (!existsSync(file)) run(clone, 'npm', 'pack');
  return file;
}

test.each([
  ['a git address', () => `git+${pathToFileURL(clone).href}`],
  ['npm pack', packed],
])(
  "installed from %s, assay evaluates the example, and needs no package but llama.cpp's builds",
  (_, source) => {
    const home = scratchFolder();
    run(home, 'npm', 'install', '--global', '--prefix', home, source());
    const installed = path.join(run(home, 'npm', 'root', '--global', '--prefix', home).trim(), name);
    const others = path.join(installed, 'node_modules');
    expect(
      (existsSync(others) ? readdirSync(others) : []).filter((one) => one !== '@node-llama-cpp'),
    ).toEqual([]);
    const example = path.join(installed, 'examples', 'tickets', 'zero-shot.prompty');
    const assay = path.join(home, process.platform === 'win32' ? '' : 'bin', 'assay');
    for (const model of ['llama', 'llama.gguf']) {
      const output = run(home, assay, 'eval', example, '--model', referenceModel(model), '--json');
      expect(JSON.parse(output)).toMatchObject({ runs: [{ rows: 150, computed: 150 }] });
    }
  },
);

test('the library works from the packed package, in plain JavaScript and in strict TypeScript', () => {
  const frozen = readFileSync(path.join(repository, 'test', 'fixtures', 'frozen', 'learned.assay.json'));
  const script = `import { evaluate, InputError, load } from 'prompt-assay';
const classifier = await load('p.assay.json');
const [first] = await classifier.classify([{ message: 'The soup was cold' }]);
const { runs } = await evaluate('node_modules/${name}/examples/tickets/zero-shot.prompty', { set: { model: 'model', 'data.limit': 5 } });
const refused = await classifier.classify([{}]).catch((error) => error instanceof InputError);
console.log(JSON.stringify([first?.predicted, runs[0]?.rows, refused]));
`;
  const project = scratchFolder({
    'package.json': '{}',
    'p.assay.json': frozen,
    'plain.mjs': script,
    'plain.cjs': `require('${name}').load('p.assay.json').then(({ labels }) => console.log(labels.join()));`,
    'typed.mts': `${script}const label: string | null = (await (await load<string>('')).classify([]))[0]!.predicted;
// @ts-expect-error The rows are objects.
await classifier.classify([label]);`,
    'tsconfig.json': JSON.stringify({
      compilerOptions: { strict: true, module: 'nodenext', target: 'es2022', noEmit: true, types: [] },
    }),
  });
  cpSync(referenceModel('llama'), path.join(project, 'model'), { recursive: true });
  run(project, 'npm', 'install', '--omit=optional', packed());
  // Neither closes its classifier, and each must end all the same.
  expect(run(project, 'node', 'plain.mjs')).toBe('["food",5,true]\n');
  expect(run(project, 'node', 'plain.cjs')).toBe('food,travel\n');
  expect(run(project, 'node', path.join(repository, 'node_modules', 'typescript', 'bin', 'tsc'))).toBe('');
});

test('each VSIX holds its own native files, an icon and the notices', () => {
  run(clone, 'npm', 'run', 'package');
  for (const target of ['linux-x64', 'linux-arm64', 'win32-x64', 'win32-arm64', 'darwin-arm64']) {
    const bytes = readFileSync(path.join(clone, `${name}-${target}-${version}.vsix`));
    const names: string[] = [];
    const notices = unzipSync(bytes, {
      filter: (file) => (names.push(file.name), file.name.endsWith('ThirdPartyNotices.txt')),
    });
    expect(new Set(names.flatMap((file) => /napi-v6\/(\w+\/\w+)\//.exec(file)?.[1] ?? []))).toEqual(
      new Set([target.replace('-', '/')]),
    );
    expect(names).toEqual(
      expect.arrayContaining([
        'extension/media/icon.png',
        'extension/dist/dataset-worker.js',
        'extension/dist/pattern-worker.js',
        'extension/dist/llama-cpp/index.mjs',
        expect.stringMatching(/onnxruntime_binding\.node$/),
        expect.stringMatching(/llama-addon\.node$/),
      ]),
    );
    expect(Buffer.from(Object.values(notices)[0]!).toString()).toMatch(
      /^birpc [^]*^onnxruntime-node [^]*^preact [^]*^zod /m,
    );
    expect(bytes.length).toBeLessThan(70e6);
  }
  const universal = Object.keys(
    unzipSync(readFileSync(path.join(clone, `${name}-universal-${version}.vsix`))),
  );
  expect(universal).toContain('extension/dist/extension.js');
  expect(universal.filter((file) => file.endsWith('.node'))).toEqual([]);
});
