import { defineConfig } from 'vitest/config';

const project = (name: string, include: string[], timeout: number, groupOrder: number, more = {}) => ({
  test: {
    name,
    include,
    testTimeout: timeout,
    hookTimeout: timeout,
    sequence: { groupOrder },
    fileParallelism: groupOrder === 0,
    ...more,
  },
});

export default defineConfig({
  test: {
    globalSetup: 'test/support/globalSetup.ts',
    projects: [
      project('unit', ['test/{core,engine,node,cli,project}/**/*.test.ts'], 120_000, 0),
      project('views', ['test/views/*.test.tsx'], 120_000, 0, {
        environment: 'happy-dom',
        setupFiles: 'test/views/setup.ts',
      }),
      project('extension', ['test/extension/*.test.ts'], 120_000, 0, {
        setupFiles: 'test/extension/setup.ts',
      }),
      project('editor', ['test/editor/*.test.ts'], 600_000, 1),
      project('package', ['test/package/*.test.ts'], 600_000, 2),
    ],
  },
});
