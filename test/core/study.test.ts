import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { formatDiagnostic, InputError } from '../../src/core/diagnostics';
import { planRuns } from '../../src/core/plans/plan';
import { withSettings } from '../../src/core/prompt/settingEdit';
import { outcomesOnly, type RunOutcomes } from '../../src/core/runs/outcome';
import { parseOverride } from '../../src/core/settings/overrides';
import { planStep, planStudy } from '../../src/core/studies/planStudy';
import { rank } from '../../src/core/studies/ranking';
import { viewRanking } from '../../src/core/studies/view';
import { diskFiles } from '../../src/node/files';
import { promptText } from '../support/prompts';
import { columnRun } from '../support/runs';
import { scratchFolder } from '../support/scratch';

const rows = (name: string) =>
  `text,guess,label\n${Array.from({ length: 40 }, (_, i) => `${name} ${i},a,${'ab'[i % 2]!}`).join('\n')}\n`;
const loop =
  '{% for e in examples %}\nuser:\n{{ e.text }}\nassistant:\n{{ e.expected }}\n{% endfor %}\nuser:\n{{ text }}';
const files = {
  'data.csv': rows('row'),
  'other.csv': rows('other'),
  'train.csv': rows('example'),
  'prompts/zero.prompty': promptText('data: ../data.csv'),
  'prompts/few.prompty': promptText('data: ../data.csv\nexamples: ../train.csv', loop),
  'prompts/late.prompty': promptText(
    'data: ../data.csv',
    'user:\n{{ text }}{% if text == "row 39" %}!{% endif %}',
  ),
};
const both = 'prompts: [prompts/zero.prompty, prompts/few.prompty]\n';

async function studied(text: string, ...set: string[]) {
  const folder = scratchFolder(files);
  const disk = diskFiles(folder);
  const plan = await planStudy(
    { file: path.join(folder, 's.assay.yaml'), text, overrides: set.map(parseOverride) },
    disk,
  );
  const names = plan.steps.map(({ mark }) =>
    [path.parse(mark.prompt ?? '-').name, ...Object.values(mark.vary)].join(' '),
  );
  return { ...plan, names, disk };
}

describe('planning', () => {
  test('combinations that ask the same are one run, and a baseline ignores the prompt and the examples', async () => {
    const { names, combinations, warnings } = await studied(
      `${both}models: [some/model, { baseline: tfidf }]\nvary: { examples.perLabel: [0, 1, 2], examples.seed: [0, 1] }`,
    );
    expect(names).toEqual(['zero', 'few 1 0', 'few 1 1', 'few 2 0', 'few 2 1', '-']);
    expect([combinations, warnings]).toEqual([24, []]);
  });

  test('prompts that differ in one row only are two runs', async () => {
    expect((await studied('prompts: [prompts/zero.prompty, prompts/late.prompty]')).names).toEqual([
      'zero',
      'late',
    ]);
  });

  test("a model's runs are together, on every dataset", async () => {
    const { steps, models } = await studied(
      `${both}data: [data.csv, other.csv]\nvary: { model: { weights: [int8, int4] } }`,
    );
    expect(steps.map(({ mark }) => mark.vary['model.weights']).join()).toBe(
      'int8,int8,int8,int8,int4,int4,int4,int4',
    );
    expect([models, steps[1]!.mark.dataset]).toEqual([2, 'other.csv']);
  });

  test('the prompt gives way to the study, that to vary, and that to flags', async () => {
    const limits = async (text: string, ...set: string[]) =>
      (await studied(`prompts: prompts/zero.prompty\ndata: { limit: 30 }\n${text}`, ...set)).steps.map(
        (step) => step.rows,
      );
    expect(await limits('')).toEqual([30]);
    expect(await limits('vary: { data.limit: [10, 20, null] }')).toEqual([10, 20, 40]);
    expect(await limits('vary: { data.limit: [10, 20] }', 'data.limit=4')).toEqual([4]);
  });

  test('no prompt is needed for a baseline or a column', async () => {
    const { names } = await studied(
      'models: [{ baseline: majority }, { column: guess }]\ndata: { file: data.csv, split: { test: 0.5 } }',
    );
    expect(names).toEqual(['-', '-']);
  });

  test('varying what nothing uses is a warning', async () => {
    const { warnings } = await studied('prompts: prompts/zero.prompty\nvary: { examples.seed: [0, 1] }');
    expect(warnings).toMatchObject([
      { message: expect.stringContaining('examples.seed changes no run') as string, place: { line: 2 } },
    ]);
  });

  test("a run's settings, written into its prompt, give the same run", async () => {
    const { steps, disk } = await studied(
      `${both}models: [{ id: x/y, weights: int4 }, x/z]\ndata: [data.csv, { file: other.csv, limit: 6 }]\nexamples: { from: other.csv }\nlabels: { a: "Yes, a", b: NO }\nvary: { examples.perLabel: [1, 3] }`,
    );
    expect(steps).toHaveLength(12);
    for (const step of steps) {
      const text = withSettings(step.input.file, step.input.text, step.mark.settings);
      const [own] = (await planRuns({ file: step.input.file, text, overrides: [] }, disk)).plans;
      const [wanted] = (await planStep(step, disk)).plans;
      expect([own!.header.settings, own!.header.prompt.fingerprint]).toEqual([
        wanted.header.settings,
        wanted.header.prompt.fingerprint,
      ]);
    }
  });

  test.each([
    ['promts: [a]', '1:1: Unknown setting "promts". Did you mean "prompts"?'],
    ['- a', '1:1: A study is lines of'],
    ['data: data.csv', '1:1: The study has nothing to run'],
    ['prompts: [prompts/zro.prompty]', /1:11: There is no file .* Did you mean "zero.prompty"/],
    ['prompts: [data.csv]', '1:11: "data.csv" is not a prompt'],
    [`${both}vary: { examples.perLable: [1, 2] }`, /2:\d+: Unknown setting "perLable"/],
    [`${both}vary: { exampels.seed: [1, 2] }`, /2:\d+: Unknown setting "exampels"/],
    [`${both}vary: { examples.perLabel: [1, many] }`, '2:32: examples.perLabel must be a whole number'],
    [`${both}vary: { examples.perLabel: 3 }`, '2:28: vary needs a list'],
    [`${both}vary: { examples.perLabel: [1, 99] }`, 'There are 20 distinct examples of "a", not 99'],
    [
      `${both}vary: { examples.seed: [${[...Array(501).keys()].join()}] }`,
      '1,002 combinations, and the limit is 1,000',
    ],
    ['models: [x/y]\ndata: data.csv', 'y needs a prompt'],
    ['prompts: prompts/zero.prompty\nmodels: [{ baseline: tfidf }]', 'A baseline needs rows to learn from'],
  ])('%s is refused before anything runs', async (text, message) => {
    const thrown: unknown = await studied(text).catch((error: unknown) => error);
    expect(thrown).toBeInstanceOf(InputError);
    expect(formatDiagnostic((thrown as InputError).diagnostics[0]!, (file) => path.basename(file))).toMatch(
      message,
    );
  });
});

describe('ranking', () => {
  /** Each run is right on the rows from the first number up to the second, of 100. */
  async function ranked(...runs: [vary: Record<string, string>, from: number, to: number][]) {
    const lines = Array.from({ length: 100 }, (_, i) => `text ${i},a,${i ? 'a' : 'b'}`);
    const { header, identities } = outcomesOnly(await columnRun(['text,guess,label', ...lines].join('\n')));
    const mark = {
      id: 's',
      file: 's',
      name: 's',
      text: '',
      runs: runs.length,
      dataset: 'd',
      prompt: 'p',
      settings: {},
    };
    return rank(
      runs.map(([vary, from, to], index): RunOutcomes => ({
        header: { ...header, id: `run-${index}`, study: { ...mark, index, vary } },
        identities,
        outcomes: Array.from({ length: 100 }, (_, i) =>
          i >= from && i < to
            ? { id: String(i), group: i, gold: 'a', predicted: 'a', outcome: 'right' }
            : { id: String(i), group: i, gold: 'a', predicted: 'b', outcome: 'wrong' },
        ),
      })),
    )[0]!;
  }

  test("is by McNemar's test against the best, with Holm's adjustment", async () => {
    // Six rows that go one way have p = 1/32, which is clear alone and not among three.
    expect((await ranked([{ k: '1' }, 0, 80], [{ k: '2' }, 0, 74])).entries[1]).toMatchObject({
      standing: 'worse',
      pValue: expect.closeTo(1 / 32, 12) as number,
    });
    const ranking = await ranked(
      [{ k: '1' }, 0, 74],
      [{ k: '2' }, 0, 80],
      [{ k: '3' }, 0, 40],
      [{ k: '4' }, 0, 79],
    );
    expect(ranking.entries.map(({ standing }) => standing)).toEqual([
      'not clearly worse',
      'best',
      'worse',
      'not clearly worse',
    ]);
    expect(ranking.entries[0]!.pValue).toBeCloseTo(1 / 16, 12);
    const view = viewRanking(ranking);
    expect(view.verdict).toBe(
      'Highest: k 2, at 80.0%. Of the others, 2 are not clearly worse and 1 is clearly worse.',
    );
    expect(view.cautions[0]).toContain('The best of 4 on one set of rows scores too high');
  });

  test('shows seeds together, and never calls worse what a seed lifts into the range of the best', async () => {
    const at = (k: number, seed: number) => ({
      'examples.perLabel': String(k),
      'examples.seed': String(seed),
    });
    const ranking = await ranked(
      [at(2, 0), 0, 90],
      [at(2, 1), 0, 70],
      [at(1, 0), 0, 72],
      [at(1, 1), 0, 20],
      [at(10, 0), 0, 30],
      [at(10, 1), 0, 50],
    );
    expect(ranking.entries.map(({ standing }) => standing)).toEqual(['best', 'not clearly worse', 'worse']);
    expect(viewRanking(ranking).cautions[0]).toContain(
      'is not called worse if its range over the seeds overlaps',
    );
    expect(viewRanking(ranking).sweeps[0]!.lines[0]!.points).toEqual([
      { x: 1, mean: expect.closeTo(0.46) as number, low: 0.2, high: 0.72 },
      { x: 2, mean: 0.8, low: 0.7, high: 0.9 },
      { x: 10, mean: 0.4, low: 0.3, high: 0.5 },
    ]);
  });
});
