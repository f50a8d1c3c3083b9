import './build.mjs';
import { runNode } from './run.mjs';

runNode('node_modules/vitest/vitest.mjs', 'run', ...process.argv.slice(2));
