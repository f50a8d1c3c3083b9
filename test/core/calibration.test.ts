import { expect, test } from 'vitest';
import { labelAll } from '../../src/core/labelling/labelAll';
import { planLabelling } from '../../src/core/labelling/planLabelling';
import type { Model } from '../../src/core/models/ports';
import { planRuns } from '../../src/core/plans/plan';
import { evaluate } from '../../src/core/runner/evaluate';
import { workOf } from '../../src/core/runs/describe';
import { summarize } from '../../src/core/runs/summary';
import { parseOverride } from '../../src/core/settings/overrides';
import type { Activity } from '../../src/core/work';
import { diskFiles } from '../../src/node/files';
import { RunStore } from '../../src/node/store/runStore';
import { planned, promptText } from '../support/prompts';
import { scratchFolder } from '../support/scratch';
import { quietly, servicesIn } from '../support/services';

/** A row's text is the probability that it gives "a". */
const model: Model = {
  identity: { kind: 'local', name: 'scripted', revision: '1', weights: 'int8', device: 'cpu', engine: 1 },
  load: () => Promise.resolve(),
  generate() {
    throw new Error('These prompts are scored.');
  },
  async *ask({ prompts }) {
    yield await Promise.resolve(
      prompts.map(([message], index) => {
        const share = parseFloat(message!.content);
        return {
          index,
          answer: { kind: 'scores' as const, logProbabilities: [share, 1 - share].map(Math.log) },
        };
      }),
    );
  },
};

const settings = 'data: data.csv\nlabels: { a: [a], b: [b] }';
const setup = {
  prompt: promptText(settings),
  data: 'text,label\n0.95,a\n0.9,a\n0.75,a\n0.7,b\n0.7,b\n',
  files: { 'new.csv': 'text\n0.6\n0.7\n0.9\n' },
};
const on = 'answer.calibrate=batch';
const servicesFor = () => ({
  ...servicesIn(new RunStore(scratchFolder())),
  openModel: () => Promise.resolve(model),
});

test('calibration divides out the mean, computes nothing, and is known before it is switched on', async () => {
  const services = servicesFor();
  const run = async (...set: string[]) =>
    evaluate((await planned({ ...setup, set })).plans[0]!, services, quietly);
  const before = summarize(await run());
  const calibrated = await run(on);
  const after = summarize(calibrated);
  expect(before.calibration).toMatchObject({
    isOn: false,
    without: { accuracy: 0.6 },
    with: { accuracy: 0.8 },
    fixed: 2,
    broke: 1,
  });
  expect(after.calibration).toEqual({ ...before.calibration, isOn: true });
  expect([
    before.figures.accuracy,
    after.figures.accuracy,
    calibrated.ending!.headline.accuracy,
    workOf(calibrated).computed,
  ]).toEqual([0.6, 0.8, 0.8, 0]);
  // The mean is 0.8, so 0.9 becomes 0.9 / 0.8 against 0.1 / 0.2.
  expect(after.judged.find(({ row }) => row.index === 1)!.confidence).toBeCloseTo(1.125 / 1.625, 9);
});

test("labelling takes the bias of the prompt's own rows, whichever run is newest, and needs such rows", async () => {
  const services = servicesFor();
  const { plans, folder } = await planned(setup);
  const input = { file: plans[0]!.header.prompt.file, text: setup.prompt, overrides: [parseOverride(on)] };
  const label = async (text = setup.prompt) => {
    const [plan] = (await planLabelling({ ...input, text }, 'new.csv', diskFiles(folder))).plans;
    return (await labelAll(plan, services, quietly)).rows.map(([, predicted, confidence]) => [
      predicted,
      Number(confidence),
    ]);
  };
  const expected = [
    ['b', 0.727273],
    ['b', 0.631579],
    ['a', 0.692308],
  ];
  expect(await label()).toEqual(expected);
  const limited = await planRuns({ ...input, overrides: [parseOverride('data.limit=2')] }, diskFiles(folder));
  expect(workOf(await evaluate(limited.plans[0]!, services, quietly)).computed).toBe(0);
  expect(await label()).toEqual(expected);
  await expect(label(promptText('labels: [a, b]'))).rejects.toThrow('Name a file with gold labels');
});

test('progress tells the rows that calibrate from those that are labelled', async () => {
  const { plans, folder } = await planned(setup);
  const input = { file: plans[0]!.header.prompt.file, text: setup.prompt, overrides: [parseOverride(on)] };
  const [plan] = (await planLabelling(input, 'new.csv', diskFiles(folder))).plans;
  const activities: Activity[] = [];
  await labelAll(plan, servicesFor(), { ...quietly, onActivity: (activity) => activities.push(activity) });
  const lastStep = (isCalibrating?: true) =>
    activities.findLast((one) => one.isCalibrating === isCalibrating)?.step;
  expect([lastStep(true), lastStep()]).toEqual([5, 3].map((total) => ({ code: 'rows', done: total, total })));
});

test('with over 12 labels, only a run that is calibrated has every answer finished', async () => {
  const names = Array.from({ length: 13 }, (_, i) => `label${i}`);
  const asked: (true | undefined)[] = [];
  const ask: Model['ask'] = async function* ({ prompts, answers, onlyLikeliest }) {
    asked.push(onlyLikeliest);
    const answer = { kind: 'scores' as const, logProbabilities: answers.map((_, i) => -1 - i) };
    yield await Promise.resolve(prompts.map((_, index) => ({ index, answer })));
  };
  const services = { ...servicesFor(), openModel: () => Promise.resolve({ ...model, ask }) };
  const data = ['text,label', ...names.map((name, i) => `row ${i},${name}`)].join('\n');
  const run = async (...set: string[]) =>
    evaluate((await planned({ data, set })).plans[0]!, services, quietly);
  expect(summarize(await run()).calibration).toBeNull();
  expect(summarize(await run(on)).calibration).toMatchObject({ isOn: true });
  // The second run could not use the first's answers.
  expect(asked).toEqual([true, undefined]);
});
