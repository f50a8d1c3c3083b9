import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { checkFile } from '../../src/core/authoring/check';
import { completionsAt } from '../../src/core/authoring/completions';
import { cursorAt } from '../../src/core/authoring/cursor';
import { draftOf } from '../../src/core/authoring/draft';
import { factsOf } from '../../src/core/authoring/facts';
import { fixesFor } from '../../src/core/authoring/fixes';
import { foldsIn, linksIn, turnsIn } from '../../src/core/authoring/outline';
import { wordAt } from '../../src/core/authoring/vocabulary';
import { planRuns } from '../../src/core/plans/plan';
import { parseOverride } from '../../src/core/settings/overrides';
import { spliced, type Span } from '../../src/core/source';
import { diskFiles } from '../../src/node/files';
import { promptText } from '../support/prompts';
import { scratchFolder } from '../support/scratch';

const rows = Array.from(
  { length: 30 },
  (_, i) => `Text ${i % 25} @you,${i % 4 ? 'en' : 'de'},${i % 3 ? 'good' : 'so bad'}\n`,
);
const folder = scratchFolder({
  'data.csv': `text,The Language,label\n${rows.join('')}`,
  'train.csv': 'text,source,label\nfun,a,good\ngrim,b,so bad\n',
  'p.prompty': promptText(),
});
const files = diskFiles(folder);
const fewShot = 'data: data.csv\nexamples: { from: train.csv, perLabel: 1 }';

/** The cursor is at the "§". */
async function spot(marked: string) {
  const file = path.join(folder, marked.startsWith('---') ? 'p.prompty' : 's.assay.yaml');
  const text = marked.replace('§', '');
  const draft = draftOf(file, text);
  return {
    text,
    draft,
    cursor: cursorAt(draft, marked.indexOf('§')),
    facts: await factsOf({ file, text }, files),
  };
}

async function completions(marked: string) {
  const { draft, cursor, facts } = await spot(marked);
  return cursor ? completionsAt(draft, cursor, facts) : [];
}

describe('completion', () => {
  test.each([
    [
      promptText('data: data.csv\n§'),
      'template task fields labels positive metric examples learn answer unsure pair model',
    ],
    [promptText('data: { file: data.csv, split: { test: 0.5, § } }'), 'dev seed column'],
    [promptText('data:\n  - file: data.csv\n    label: §'), 'text The Language label'],
    [promptText('data: { file: data.csv, where: { The Language: [en, §] } }'), 'de'],
    [promptText('data: { file: data.csv, raters: § }'), 'text The Language label'],
    [promptText('data: data.csv\nlabels: §'), '[good, so bad]'],
    [promptText('data: data.csv\nlabels: { good: Yes, § }'), 'so bad'],
    [promptText('data: data.csv\nlabels: { good: Yes, so bad: No }\npositive: §'), 'good so bad'],
    [promptText('data: data.csv\nexamples: { pick: § }'), 'fixed random nearest'],
    [promptText(undefined, '{{ §'), 'text The Language labels row'],
    [
      promptText('data: { file: data.csv, inputs: { body: text }, limt: 1 }', '{{ b§ }}'),
      'body text The Language labels row',
    ],
    [promptText(fewShot, '{% for e in examples %}{{ e.§ }}'), 'expected text source'],
    [promptText(fewShot, '{% for e in examples %}{% endfor %}{{ e.§ }}'), ''],
    [promptText(undefined, '{{ text | § }}'), 'default upper lower trim join length truncate'],
    [promptText(undefined, 'Plain §text {{ text }}'), ''],
    [promptText(undefined, '{{ labels | join("§") }}'), ''],
    ['prompts: [p.prompty]\ndata.label: §', 'text The Language label'],
    ['models: [{ baseline: § }]', 'majority tfidf embedding'],
    ['vary: { model.weights: [int8, §] }', 'auto int4 float32'],
  ])('%#: %s', async (marked, names) => {
    expect((await completions(marked)).map(({ name }) => name).join(' ')).toBe(names);
  });

  test.each([
    ['{{ Th§ }}', '{{ row["The Language"] }}'],
    ['{{ row.§ }}', '{{ row["The Language"] }}'],
    ['{{ row["The §L"] }}', '{{ row["The Language"] }}'],
  ])('writes an odd name so that it can be read: %s', async (body, written) => {
    const marked = promptText(undefined, body);
    const { edit } = (await completions(marked)).find(({ name }) => name === 'The Language')!;
    expect(spliced(marked.replace('§', ''), edit)).toBe(promptText(undefined, written));
  });

  test("offers a study's dotted keys", async () => {
    expect((await completions('vary:\n  exa§')).map(({ edit }) => edit.text)).toContain(
      'examples.perLabel: ',
    );
  });
});

test("hover knows a setting's meaning and a column's values", async () => {
  const word = async (marked: string) => {
    const { draft, cursor, facts } = await spot(marked);
    return wordAt(draft, cursor!, facts)!;
  };
  expect((await word(promptText('data: { file: data.csv, lim§it: 3 }'))).meaning).toContain(
    'stratified sample',
  );
  expect((await word('vary: { examples.se§ed: [1] }')).meaning).toContain('Chooses the examples');
  expect((await word(promptText(undefined, '{{ row["the lang§uage"] }}'))).column).toMatchObject({
    rows: 30,
    values: [
      ['en', 22],
      ['de', 8],
    ],
  });
  expect(
    (await word(promptText('data: data.csv\nlabels: { good: Yes, so bad: [No, Nay] }', '{{ lab§els }}')))
      .values,
  ).toEqual(['Yes', 'No']);
});

const whole = promptText(
  fewShot,
  'system:\nJudge.\n{# a\nuser:\n#}\n{% for example in examples %}\nuser:\n{{ example.text }}\nassistant:\n{{ example.expected }}\n{% endfor %}\nuser:\n{{ text }}',
);

test('the outline has the turns, and folds and links have their texts', () => {
  const draft = draftOf('p.prompty', whole);
  const textOf = ({ start, end }: Span) => whole.slice(start, end);
  expect(turnsIn(draft).map(({ role, opening }) => `${role} ${opening}`)).toEqual([
    'system Judge.',
    'user {{ example.text }}',
    'assistant {{ example.expected }}',
    'user {{ text }}',
  ]);
  expect(foldsIn(draft).map(textOf)).toEqual(
    expect.arrayContaining([
      'assistant:\n{{ example.expected }}',
      '{# a\nuser:\n#}',
      expect.stringMatching(/^\{% for[^]*endfor %\}$/),
      expect.stringMatching(/^---[^]*---$/),
    ]),
  );
  expect(linksIn(draft).map(textOf)).toEqual(['some/model', 'data.csv', 'train.csv']);
});

test.each([
  ['p.prompty', whole],
  [
    's.assay.yaml',
    'prompts: [p.prompty]\nmodels:\n  - a/b\n  - { baseline: tfidf }\ndata: { split: { test: 0.5 } }\nlabels: [good, so bad]\nvary:\n  data.limit: [4, 6]\n',
  ],
])('no edit of %s crashes anything, and every place lies inside its file', async (name, start) => {
  const file = path.join(folder, name);
  const scraps = fc.oneof(
    fc.constantFrom(
      ...'{{ }} {% %} {# " \' [ ] { } , : - ? & &a *a ! | > # . \n \r\n \r \t --- user: label null __proto__ \uFEFF 😀'.split(
        ' ',
      ),
      ' ',
      '',
    ),
    fc.string({ unit: 'binary', maxLength: 4 }),
  );
  const edits = fc.array(fc.tuple(fc.nat(start.length), fc.nat(12), scraps), { minLength: 1, maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(edits, async (changes) => {
      const text = changes.reduce(
        (typed, [at, length, scrap]) => spliced(typed, { start: at, end: at + length, text: scrap }),
        start,
      );
      const draft = draftOf(file, text);
      const { length } = draft.source.text;
      const lines = draft.source.text.split('\n');
      const { diagnostics } = await checkFile({ file, text, overrides: [] }, files);
      for (const { line, column, endLine, endColumn } of diagnostics.flatMap(({ place }) =>
        place?.file === file ? place : [],
      )) {
        expect(column).toBeLessThanOrEqual(lines[line - 1]!.length + 1);
        expect(endColumn).toBeLessThanOrEqual(lines[endLine - 1]!.length + 1);
      }
      for (const one of diagnostics) fixesFor(one, file, text);

      const facts = await factsOf({ file, text }, files);
      const spans: Span[] = [...turnsIn(draft), ...foldsIn(draft), ...linksIn(draft)];
      for (const offset of changes.map(([at]) => Math.min(at, length))) {
        const cursor = cursorAt(draft, offset);
        if (!cursor) continue;
        expect(cursor.start <= offset && offset <= cursor.end).toBe(true);
        spans.push(cursor, ...completionsAt(draft, cursor, facts).map(({ edit }) => edit));
      }
      expect(
        spans.filter((span) => !(span.start >= 0 && span.start <= span.end && span.end <= length)),
      ).toEqual([]);
    }),
    { seed: 1, numRuns: 1200 },
  );
});

test('a plan from remembered steps is the plan from the files', async () => {
  const settings = fc.subarray([
    'data.where.The Language=en',
    'data.clean=[mentions]',
    'data.clean=[nonletters]',
    'data.split={ test: 0.5 }',
    'data.split.seed=1',
    'data.limit=7',
    'data.relabel.good=fine',
    'data.label=The Language',
    'labels={ a: good, b: so bad }',
    'examples.from=null',
    'examples.seed=1',
    'examples.pick=random',
    'data.text=[text, The Language]',
    'model={ baseline: tfidf }',
  ]);
  await fc.assert(
    fc.asyncProperty(settings, async (set) => {
      const input = { file: path.join(folder, 'p.prompty'), text: whole, overrides: set.map(parseOverride) };
      expect(await planRuns(input, files)).toEqual(await planRuns(input, diskFiles(folder)));
    }),
    { seed: 1, numRuns: 300 },
  );
});
