import { cleanup } from '@testing-library/preact';
import { afterEach, vi } from 'vitest';
import { sent } from './host';

// The toolkit's elements need a real browser. Unregistered, they are plain elements that still take events.
vi.mock('@vscode/webview-ui-toolkit', () => {
  const names = [
    'vsCodeButton',
    'vsCodeCheckbox',
    'vsCodeDropdown',
    'vsCodeOption',
    'vsCodeProgressRing',
    'vsCodeTextField',
  ];
  return {
    provideVSCodeDesignSystem: () => ({ register: vi.fn() }),
    ...Object.fromEntries(names.map((name) => [name, vi.fn()])),
  };
});

vi.stubGlobal('acquireVsCodeApi', () => ({
  postMessage: (message: unknown) => sent.push(message),
  setState: vi.fn(),
}));

afterEach(() => {
  cleanup();
  sent.length = 0;
});
