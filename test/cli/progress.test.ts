import { expect, onTestFinished, test, vi } from 'vitest';
import { showProgress } from '../../src/cli/progress';
import { TerminalHost } from '../../src/cli/terminalHost';
import type { Activity } from '../../src/core/work';
import { promptText, reviews } from '../support/prompts';
import { referenceModel } from '../support/reference';
import { studyRuns } from '../support/studies';

/** The lines of a log, where a number stands for that many seconds passing. */
function logOf(events: (Activity | number)[]): string[] {
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => {
    write.mockRestore();
    vi.useRealTimers();
  });
  const { update } = showProgress();
  for (const event of events)
    if (typeof event === 'number') vi.advanceTimersByTime(1000 * event);
    else update(event);
  return write.mock.calls.map(([line]) => String(line).trimEnd());
}

const rows = (title: string, done: number, more?: Partial<Activity>): Activity => ({
  title,
  share: done / 10,
  step: { code: 'rows', done, total: 10 },
  ...more,
});

test('a log has a line for each step, and for rows one every ten seconds', () => {
  const shared = (share: number): Activity => ({ title: 'shared', share, step: { code: 'sharedPrompt' } });
  expect(
    logOf([
      { title: 'loading' },
      shared(0.25),
      shared(0.5),
      rows('calibrating one', 1, { isCalibrating: true }),
      rows('calibrating two', 2, { isCalibrating: true }),
      rows('one', 1),
      9,
      rows('two', 2),
      1,
      rows('three', 3),
    ]),
  ).toEqual(['loading', 'shared: 25%', 'calibrating one', 'one', 'three']);
});

test("in a study's log, asking the model is one step of each run", () => {
  const [first, second] = [1, 2].map((number) => ({ run: { number, total: 2 }, share: number / 4 }));
  expect(
    logOf([
      { title: 'loading', ...first },
      { title: 'first rows', step: { code: 'firstRows' }, ...first },
      { title: 'shared', step: { code: 'sharedPrompt' }, ...first },
      rows('one', 1, first),
      rows('next run', 1, second),
    ]),
  ).toEqual(['loading', 'first rows', 'next run']);
});

test('what a title says of the run and of its rows is in fields too', async () => {
  const activities: Activity[] = [];
  await studyRuns(
    `prompts: [a.prompty]\nmodels: [{ id: ${JSON.stringify(referenceModel('llama'))}, device: cpu }, { baseline: majority }]`,
    {
      'a.prompty': promptText(
        'data: data.csv\nexamples: train.csv',
        'user:\n{% for one in examples %}{{ one.text }}{% endfor %}{{ text }}',
      ),
      'data.csv': reviews,
      'train.csv': 'text,label\nfun,good\nfine,good\ngrim,bad\nweak,bad\n',
    },
    { onActivity: (activity) => activities.push(activity) },
  );
  const factsOf = (title: string) => activities.find((activity) => activity.title.startsWith(title));
  expect(factsOf('Run 1 of 2: Answering')).toMatchObject({ step: { code: 'firstRows' }, run: { number: 1 } });
  expect(factsOf('Run 2 of 2: 4 of 4 rows')).toMatchObject({
    step: { code: 'rows', done: 4, total: 4 },
    run: { number: 2, total: 2 },
  });
});

test('Ctrl+C says how to continue only if the work was on rows', async () => {
  const interrupted = (resumedBy?: string) =>
    new TerminalHost('a.prompty').withProgress({ resumedBy }, ({ signal }) => {
      process.listeners('SIGINT').at(-1)!('SIGINT');
      return Promise.reject(signal.reason as Error);
    });
  await expect(interrupted('label')).rejects.toThrow('Finished rows are kept: label again to continue.');
  await expect(interrupted()).rejects.toThrow(/^Cancelled\.$/);
});
