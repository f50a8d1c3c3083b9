import './install.mjs';
import { nodeBundle } from './bundle.mjs';
import { root } from './run.mjs';

const esbuild = await import('esbuild');

const output = { outdir: 'dist', sourcemap: true };
const builds = [
  {
    ...nodeBundle,
    ...output,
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
