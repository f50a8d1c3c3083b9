import './install.mjs';
import { createRequire } from 'node:module';
import { nodeBundle } from './bundle.mjs';
import { root } from './run.mjs';

const esbuild = await import('esbuild');

// Large and seldom needed. In files of their own, they are not parsed at every start, nor shipped once for each bundle.
const libraries = ['openai', 'iconv-lite', 'stopword', '@exodus/bytes/encoding.js'];
const fileOf = (library) => `library-${library.match(/\w+/)[0]}`;
const apart = {
  name: 'libraries apart',
  setup(build) {
    build.onResolve({ filter: /^[^.]/ }, ({ path }) => (libraries.includes(path) ? { path: `./${fileOf(path)}.js`, external: true } : undefined));
  },
};

const output = { outdir: 'dist', sourcemap: true };
const builds = [
{ ...nodeBundle, ...output, entryPoints: Object.fromEntries(libraries.map((library) => [fileOf(library), createRequire(import.meta.url).resolve(library)])) },
  {
    ...nodeBundle,
    ...output,
plugins: [apart],
    entryPoints: {
      extension: 'src/extension/extension.ts',
      cli: 'src/cli/main.ts',
      engine: 'src/node/engine/child.ts',
      'reader-worker': 'src/node/readerWorker.ts',
    },
  },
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

for (const options of builds) {
  if (process.argv.includes('--watch'))
    await (await esbuild.context({ ...options, logLevel: 'info' })).watch();
  else await esbuild.build(options);
}
