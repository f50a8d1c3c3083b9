import { root } from './run.mjs';

/** The esbuild options of everything that runs in Node. */
export const nodeBundle = {
  absWorkingDir: root,
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  // ONNX Runtime finds its native files relative to its own, so it cannot be bundled.
  external: ['vscode', 'onnxruntime-node', 'onnxruntime-common'],
  // jsonc-parser's main entry loads its parts in a way that esbuild cannot follow.
  alias: { sharp: './scripts/sharp-stub.cjs', 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  // VS Code logs an error when a library so much as looks at `navigator`.
  define: { 'import.meta.url': 'bundleUrl', navigator: 'undefined' },
  banner: { js: '"use strict"; const bundleUrl = require("node:url").pathToFileURL(__filename).href;' },
  // Less to parse at every start. Names stay, so stack traces can be read.
  minifyWhitespace: true,
  minifySyntax: true,
  logLevel: 'error',
};
