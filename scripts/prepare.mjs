// npm runs this before it packs the command line, from a checkout or from a git address. The package holds ONNX Runtime
// and depends on nothing, since that library's install script fails wherever its CUDA download cannot be reached.
import './build.mjs';
import path from 'node:path';
import { root } from './run.mjs';
import { copyRuntime, targets } from './runtime.mjs';

copyRuntime(path.join(root, 'dist'), targets);
