import './build.mjs';
import { nodeBundle } from './bundle.mjs';
import { runNode } from './run.mjs';

const esbuild = await import('esbuild');
await esbuild.build({
  ...nodeBundle,
  entryPoints: ['bench/main.ts', 'bench/typingSuite.ts'],
  external: [...nodeBundle.external, 'playwright-core', 'node-llama-cpp'],
  outdir: 'dist/bench',
});
runNode('dist/bench/main.js', ...process.argv.slice(2));
