// node-llama-cpp is an ES module with about a hundred dependencies. It is shipped as one bundle, in a folder that is
// laid out like its package, since it finds some files relative to its own.
import { cpSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { root } from './run.mjs';

const installed = path.join(root, 'node_modules', 'node-llama-cpp');
const folder = 'llama-cpp';

/** For the engine's bundle. */
export const llamaCppApart = {
  name: 'llama.cpp apart',
  setup(build) {
    build.onResolve({ filter: /^node-llama-cpp$/ }, () => ({
      path: `./${folder}/index.mjs`,
      external: true,
    }));
  },
};

const inPlace = {
  name: 'llama.cpp in place',
  setup(build) {
    // It would try its native build in another process first. The engine is such a process already.
    build.onLoad({ filter: /node-llama-cpp.*testBindingBinary\.js$/ }, () => ({
      contents: 'export const testBindingBinary = async () => true;',
    }));
    build.onLoad({ filter: /node-llama-cpp.dist.*\.js$/ }, ({ path: file }) => {
      const place = path.relative(installed, file).replaceAll(path.sep, '/');
      const url = `new URL(${JSON.stringify(place)}, import.meta.url).href`;
      return { contents: readFileSync(file, 'utf8').replaceAll('import.meta.url', url) };
    });
  },
};

export const llamaCppBundle = {
  absWorkingDir: root,
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'esm',
  stdin: {
    contents: "export { getLlama, GgufFileType, LlamaLogLevel } from 'node-llama-cpp';",
    resolveDir: root,
  },
  outdir: undefined,
  outfile: `dist/${folder}/index.mjs`,
  external: ['@node-llama-cpp/*', '@reflink/*', 'electron'],
  plugins: [inPlace],
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
  minifyWhitespace: true,
  minifySyntax: true,
  logLevel: 'error',
};

export function writeLlamaCppFiles() {
  for (const file of ['package.json', 'llama/binariesGithubRelease.json'])
    cpSync(path.join(installed, file), path.join(root, 'dist', folder, file));
}
