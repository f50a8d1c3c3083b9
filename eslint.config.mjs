import { builtinModules } from 'node:module';
import path from 'node:path';
import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import boundaries from 'eslint-plugin-boundaries';
import globals from 'globals';
import typescript from 'typescript-eslint';

const layer = (name) => ({
  regex: `^(\\.\\./)+(src/)?${name}/`,
  message: `This layer must not know ${name}.`,
});
const node = { regex: `^(node:|(${builtinModules.join('|')})$)`, message: 'This layer runs without Node.' };
const vscode = { regex: '^vscode$', message: 'Only src/extension imports vscode.' };
const toolkit = {
  regex: '^@vscode/webview-ui-toolkit',
  message: 'Only webview/controls.tsx imports the toolkit.',
};
const runtime = {
  regex: '^(onnxruntime-|@huggingface/transformers)',
  message: "Only the engine's process loads ONNX Runtime.",
};
const wiring = [
  { regex: '/(core/runner/|api/(services|withServices)$)', message: 'Only src/api wires a job together.' },
  {
    regex: '/(core|node)/',
    importNamePattern:
      '^(planRuns|planStudy|planStep|runStudy|planLabelling|labelAll|improve|tryRow|withoutReplacedAnswers)$',
    message: 'Only src/api wires a job together.',
  },
];

// In each of these, a folder imports only those before it, types included. `.` stands for the files beside the folders.
const folderOrders = {
  'src/core': `. statistics template settings data gold readout models replies tasks tasks/single tasks/graded tasks/multiple tasks/text tasks/fields tasks/kinds parts examples prompt
    predictors predictors/asking predictors/local predictors/server predictors/baseline predictors/column predictors/learned predictors/kinds
    runs comparison plans stability runner analysis correction labelRows studies labelling frozen inspection authoring improve improve/moves views`,
  'src/engine': '. checkpoint text runtime weights graph decoding gguf build models',
  'src/extension':
    'editor models servers host language page start labelRows data preview reports runs results study improve evaluate lens sidebar .',
  'src/node': 'system threads store engine models outputs datasets servers .',
};

const orders = Object.entries(folderOrders).map(([root, order]) =>
  order.split(/\s+/).map((folder) => path.posix.join(root, folder)),
);

const forbid = (files, ...patterns) => ({
  files,
  rules: { 'no-restricted-imports': ['error', { patterns }] },
});
const pageLimits = [node, vscode, runtime, ...['engine', 'node', 'api', 'extension', 'cli'].map(layer)];

export default defineConfig(
  { ignores: ['dist', '.vscode-test', 'test/editor/output'] },
  js.configs.recommended,
  { files: ['**/*.{mjs,cjs}'], languageOptions: { globals: globals.node } },
  {
    files: ['**/*.{ts,tsx,mts}'],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      eqeqeq: 'error',
      // With noUncheckedIndexedAccess, "!" is how code says that an index is in range.
      '@typescript-eslint/no-non-null-assertion': 'off',
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/no-misused-spread': ['error', { allow: ['string'] }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNullish: false }],
    },
  },
  {
    files: ['src/**'],
    plugins: { boundaries },
    settings: {
      'import/resolver': { node: { extensions: ['.ts', '.tsx'] } },
      // The deepest first, since a file belongs to the first that holds it.
      'boundaries/elements': orders
        .flat()
        .sort((a, b) => b.length - a.length)
        .map((folder) => ({ type: folder, pattern: folder })),
    },
    rules: {
      'boundaries/dependencies': [
        'error',
        {
          default: 'allow',
          policies: orders.flatMap((order) =>
            order.slice(0, -1).map((folder, i) => ({
              from: { element: { type: folder } },
              disallow: { to: { element: { types: order.slice(i + 1) } } },
              message: `${folder} may import only the folders before it in eslint.config.mjs.`,
            })),
          ),
        },
      ],
    },
  },
  forbid(['src/core/**'], ...pageLimits, ...['charts', 'report', 'webview'].map(layer)),
  forbid(['src/{charts,report}/**'], ...pageLimits, layer('webview')),
  forbid(['src/engine/**'], vscode, ...['core', 'node', 'api', 'extension', 'cli', 'webview'].map(layer)),
  forbid(['src/node/**'], vscode, runtime, ...['api', 'extension', 'cli', 'webview'].map(layer)),
  forbid(['src/api/**'], vscode, runtime, ...['engine', 'extension', 'cli', 'webview'].map(layer)),
  forbid(['src/cli/**'], vscode, runtime, ...wiring, ...['engine', 'extension', 'webview'].map(layer)),
  forbid(
    ['src/library/**'],
    vscode,
    runtime,
    ...wiring,
    ...['engine', 'extension', 'cli', 'webview'].map(layer),
  ),
  forbid(['src/extension/**'], runtime, ...wiring, ...['engine', 'cli', 'webview'].map(layer)),
  forbid(['webview/**'], ...pageLimits, toolkit),
  forbid(['webview/controls.tsx'], ...pageLimits),
);
