import { defineConfig } from 'vitest/config';

const project = (name: string, include: string[], timeout: number, groupOrder: number) => ({
  test: {
    name,
    include,
    testTimeout: timeout,
    hookTimeout: timeout,
    sequence: { groupOrder },
    fileParallelism: groupOrder === 0,
  },
});

export default defineConfig({
  test: {
    globalSetup: 'test/support/globalSetup.ts',
    projects: [
      project('unit', ['test/{core,engine,node,cli,project}/**/*.test.ts'], 120_000, 0),
      project('editor', ['test/editor/*.test.ts'], 600_000, 1),
      project('package', ['test/package/*.test.ts'], 600_000, 2),
    ],
  },
});
