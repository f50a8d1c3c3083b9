import { expect, test, vi } from 'vitest';
import { askingOnce } from '../../src/extension/host/askingOnce';

function dialogs(answer: () => Promise<void>) {
  const servers = {
    keyFor: () => Promise.resolve(undefined),
    hasConsent: () => false,
    requireConsent: vi.fn(answer),
    requireFileConsent: vi.fn(answer),
  };
  return { servers, beforeDownload: vi.fn(answer) };
}

test('a yes holds for all the runs of one evaluation, for that server and those files only', async () => {
  const asked = dialogs(() => Promise.resolve());
  const { servers } = askingOnce(asked);
  for (const origin of ['https://a.test', 'https://a.test', 'https://b.test']) {
    await servers.requireFileConsent(['/p.prompty', '/data.csv'], origin);
    await servers.requireConsent(origin);
  }
  await servers.requireFileConsent(['/data.csv', '/train.csv'], 'https://a.test');
  expect(asked.servers.requireConsent.mock.calls).toEqual([['https://a.test'], ['https://b.test']]);
  expect(asked.servers.requireFileConsent.mock.calls).toEqual([
    [['/p.prompty', '/data.csv'], 'https://a.test'],
    [['/p.prompty', '/data.csv'], 'https://b.test'],
    [['/train.csv'], 'https://a.test'],
  ]);
  expect([servers.hasConsent('https://a.test'), servers.hasConsent('https://c.test')]).toEqual([true, false]);
  expect(askingOnce(asked).servers.hasConsent('https://a.test')).toBe(false);
});

test('a no holds too, for a server and for a download', async () => {
  const asked = dialogs(() => Promise.reject(new Error('Declined.')));
  const { servers, beforeDownload } = askingOnce(asked);
  for (const prompt of ['/a.prompty', '/b.prompty']) {
    await expect(servers.requireConsent('https://a.test')).rejects.toThrow('Declined.');
    await expect(servers.requireFileConsent([prompt], 'https://b.test')).rejects.toThrow('Declined.');
    await expect(beforeDownload('some/model', 1000)).rejects.toThrow('Declined.');
  }
  for (const dialog of [asked.servers.requireConsent, asked.servers.requireFileConsent, asked.beforeDownload])
    expect(dialog).toHaveBeenCalledOnce();
  expect(servers.hasConsent('https://a.test')).toBe(false);
});
