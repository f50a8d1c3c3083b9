import { createVSCodeMock } from 'jest-mock-vscode';
import { afterEach, vi } from 'vitest';

// Ranges, addresses and events work as in the editor. Its functions are mocks, which a test gives their behaviour.
vi.mock('vscode', () => createVSCodeMock(vi));

afterEach(() => vi.clearAllMocks());
