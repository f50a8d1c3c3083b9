import { builtinModules } from 'node:module';
import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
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
      '^(planRuns|planStudy|planStep|runStudy|planLabelling|labelAll|tryRow|withoutReplacedAnswers)$',
    message: 'Only src/api wires a job together.',
  },
];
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
  forbid(['src/core/**'], ...pageLimits, ...['charts', 'report', 'webview'].map(layer)),
  forbid(['src/{charts,report}/**'], ...pageLimits, layer('webview')),
  forbid(['src/engine/**'], vscode, ...['core', 'node', 'api', 'extension', 'cli', 'webview'].map(layer)),
  forbid(['src/node/**'], vscode, runtime, ...['api', 'extension', 'cli', 'webview'].map(layer)),
  forbid(['src/api/**'], vscode, runtime, ...['engine', 'extension', 'cli', 'webview'].map(layer)),
  forbid(['src/cli/**'], vscode, runtime, ...wiring, ...['engine', 'extension', 'webview'].map(layer)),
  forbid(['src/extension/**'], runtime, ...wiring, ...['engine', 'cli', 'webview'].map(layer)),
  forbid(['webview/**'], ...pageLimits, toolkit),
  forbid(['webview/controls.tsx'], ...pageLimits),
);
