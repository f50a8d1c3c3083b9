import './install.mjs';
import { createRequire } from 'node:module';
import { cpSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { nodeBundle } from './bundle.mjs';
import { llamaCppApart, llamaCppBundle, writeLlamaCppFiles } from './llamaCpp.mjs';
import { noticesFor } from './notices.mjs';
import { root } from './run.mjs';

const esbuild = await import('esbuild');

// Large and seldom needed. In files of their own, they are not parsed at every start, nor shipped once for each bundle.
const libraries = ['undici', 'iconv-lite', 'stopword', '@exodus/bytes/encoding.js'];
const fileOf = (library) => `library-${library.match(/\w+/)[0]}`;
const apart = {
  name: 'libraries apart',
  setup(build) {
    build.onResolve({ filter: /^[^.]/ }, ({ path: name }) =>
      libraries.includes(name) ? { path: `./${fileOf(name)}.js`, external: true } : undefined,
    );
  },
};

const output = { outdir: 'dist', sourcemap: true, metafile: true };
const builds = [
  {
    ...nodeBundle,
    ...output,
    entryPoints: Object.fromEntries(
      libraries.map((library) => [fileOf(library), createRequire(import.meta.url).resolve(library)]),
    ),
  },
  {
    ...nodeBundle,
    ...output,
    plugins: [apart, llamaCppApart],
    entryPoints: {
      extension: 'src/extension/extension.ts',
      cli: 'src/cli/main.ts',
      index: 'src/library/index.ts',
      engine: 'src/node/engine/child.ts',
      'dataset-worker': 'src/api/datasetWorker.ts',
      'pattern-worker': 'src/node/threads/patternWorker.ts',
    },
  },
  { ...output, ...llamaCppBundle },
  {
    ...output,
    absWorkingDir: root,
    bundle: true,
    minify: true,
    target: 'chrome128',
    entryPoints: [
      { in: 'webview/main.tsx', out: 'webview' },
      { in: 'webview/styles/index.css', out: 'webview' },
    ],
  },
];

// A copy left from packing would shadow the installed one.
rmSync(path.join(root, 'dist', 'node_modules'), { recursive: true, force: true });
writeLlamaCppFiles();
cpSync(path.join(root, 'src', 'library', 'types.d.ts'), path.join(root, 'dist', 'index.d.ts'));
if (process.argv.includes('--watch')) {
  for (const options of builds) await (await esbuild.context({ ...options, logLevel: 'info' })).watch();
} else {
  const results = await Promise.all(builds.map((options) => esbuild.build(options)));
  writeFileSync(
    path.join(root, 'dist', 'ThirdPartyNotices.txt'),
    noticesFor(results.map(({ metafile }) => metafile)),
  );
}
