import { expect, onTestFinished, test, vi } from 'vitest';
import type { Activity } from '../../src/core/work';
import { SilenceWatch } from '../../src/node/servers/silence';
import { served } from '../support/served';
import { quietly } from '../support/services';

test('a run says that a server is silent, long before the timeout', async () => {
  const { run, mock } = await served(() => undefined);
  const cancellation = new AbortController();
  const titles: string[] = [];
  const onActivity = ({ title }: Activity) => {
    if (titles.push(title) > 1) cancellation.abort();
  };
  await expect(run([], { signal: cancellation.signal, onActivity } as typeof quietly)).rejects.toThrow();
  expect(titles[1]).toContain(`No reply from ${mock.origin} for over 3 s`);
});

test('silence goes on through a timeout, starts anew at a reply, and ends with the last request', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const said: string[] = [];
  const work = { ...quietly, onActivity: ({ title }: Activity) => said.push(/over (\d+)/.exec(title)![1]!) };
  const watch = new SilenceWatch({ url: 'http://localhost/v1', timeout: 14 });
  const request = (seconds: number, isAnswer: boolean) =>
    watch.during(new Promise((resolve) => setTimeout(resolve, 1000 * seconds)), () => isAnswer, work);
  void Promise.all([request(14, false), request(25, true), request(29, true)]);
  await vi.advanceTimersByTimeAsync(100_000);
  expect(said).toEqual(['3', '6', '12', '24', '3']);
});
