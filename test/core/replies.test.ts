import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { AnswerPlan, Reply } from '../../src/core/models/answer';
import { longestReply } from '../../src/core/replies/limits';
import { fitsRows, readList } from '../../src/core/replies/readList';
import { readReply } from '../../src/core/replies/readReply';
import { Vocabulary } from '../../src/core/replies/vocabulary';
import { readerFor } from '../../src/core/runs/judge';
import { replyCases } from './replyCases';

const labelsOf = (names: string[]) => names.map((name) => ({ name, answers: [name] }));
const vocabularyOf = (names: string[], gold = 'label') => new Vocabulary(labelsOf(names), [gold]);
const [relevance, yesNo, spamHam] = [
  ['Relevant', 'Not Relevant'],
  ['YES', 'NO'],
  ['spam', 'ham'],
];
const grades = ['1', '2', '3', '4', '5'];
const read = (names: string[], text: string, more: Partial<Reply> = {}, field?: string) =>
  readReply({ text, isCutOff: false, ...more }, vocabularyOf(names), field);

describe.each(replyCases)('with the labels $labels', ({ labels, gold, cases, cutOff = {} }) => {
  const labelIn = (text: string, isCutOff: boolean) =>
    readReply({ text, isCutOff }, vocabularyOf(labels, gold)).found?.label ?? null;
  test.each(Object.entries(cases))('%j is %j', (text, label) => {
    expect([labelIn(text, false), labelIn(`\n${text.replaceAll('\n', '\r\n')} \n`, false)]).toEqual([
      label,
      label,
    ]);
  });
  test.each(Object.entries(cutOff))('%j, cut off, is %j', (text, label) => {
    expect(labelIn(text, true)).toBe(label);
  });
});

test.each<[string, string, Partial<Reply>?]>([
  ['It could be spam or ham.', 'twoLabels'],
  ['I do not think this is spam.', 'denied'],
  ['{"spam": false}', 'denied'],
  ['Possibly spam.', 'hedged'],
  ['Das ist kein spam.', 'unclear'],
  ['Answer: eggs', 'otherAnswer'],
  ['I am a language model.', 'noLabel'],
  ['{"why": "it is" spam', 'brokenJson'],
  ['<think>Spam.</think>', 'onlyThinking'],
  ['', 'onlyThinking', { thinking: 'spam' }],
  [' ', 'empty'],
  ['spam', 'refused', { isRefusal: true }],
  ['It is', 'cutOff', { isCutOff: true }],
  ['spam', 'noMatch', { match: null }],
])('%j is unparsed for the reason %s', (text, reason, more) => {
  expect(read(spamHam, text, more)).toMatchObject({ reason });
});

test.each<[string, string, string | undefined]>([
  ['result.kind', '{"label": "ham", "result": {"kind": "spam"}}', 'spam'],
  ['a.b', 'Here:\n```json\n{"a.b": "Spam"}\n```', 'spam'],
  ['items.1.kind', '{"items": [{"kind": "ham"}, {"kind": "spam"}]}', 'spam'],
  ['Kind', '{"kind": "ham"}', 'ham'],
  ['spam', '{"spam": true}', 'spam'],
  ['kind', '{"label": "ham"}', undefined],
  ['kind', '{"kind": "probably ham"}', undefined],
  ['kind', '{"kind": "ham"} {"kind": "spam"}', undefined],
  ['kind', 'ham', undefined],
])('answer.field %s reads %j as %j', (field, text, label) => {
  expect(read(spamHam, text, {}, field).found?.label).toBe(label);
});

test.each<[string, [number, number], string | undefined]>([
  ['<think>3</think> So: 4', [4, 5], '4'],
  ['So: Score: 4', [4, 12], '4'],
  ['So: 4.5', [4, 5], undefined],
  ['So: 4.5', [6, 7], undefined],
  ['So: 10', [4, 5], undefined],
  ['So: 4.0', [4, 5], '4'],
  ['So: 4 or 5', [4, 10], undefined],
  ['analysisMaybe 3.assistantfinal4', [14, 15], undefined],
  ['analysisMaybe 3.assistantfinal4', [30, 31], '4'],
])("in %j, a pattern's match at %j is %j", (text, match, label) => {
  expect(read(grades, text, { match }).found?.label).toBe(label);
});

describe('a reply is read', () => {
  test('up to the limit, whatever it repeats', () => {
    const units = [
      'Spam: no ',
      'not spam, ',
      '{"a":',
      '[',
      '</think>',
      '\n',
      ' ',
      '"',
      '<a>',
      '[[',
      'é\u0301',
      'Answer: ',
    ];
    for (const unit of units) {
      const text = `${unit.repeat(longestReply / 10 / unit.length)}${unit.startsWith('{') ? '}' : ''}\n\nFinal answer: ham`;
      expect([unit, read(spamHam, text).found?.label]).toEqual([unit, 'ham']);
    }
    expect(read(spamHam, 'ham'.padEnd(longestReply)).found?.label).toBe('ham');
    expect(read(spamHam, 'ham'.padEnd(longestReply + 1)).reason).toBe('tooLong');
  });

  test('by its marked verdict, whatever the reasoning before it mentions', () => {
    const sentence = fc.constantFrom(
      'It makes 2 claims.',
      'This is a 3.',
      '1 source is cited.',
      'Clarity: 5\n',
      'Score: 1\n',
      'Not 2!',
    );
    const mark = fc.constantFrom(
      '\nScore: #',
      '[[#]]',
      '[RESULT] #',
      '<rating>#</rating>',
      '\\boxed{#}',
      '\n{"score": #}',
    );
    fc.assert(
      fc.property(fc.array(sentence), mark, fc.constantFrom(...grades), (reasoning, form, grade) => {
        expect(read(grades, [...reasoning, form.replace('#', grade)].join(' ')).found?.label).toBe(grade);
      }),
      { seed: 1 },
    );
  });

  test('and its span is the answer as written, whatever surrounds it', () => {
    const around = fc
      .array(fc.constantFrom('ß ', 'ﬁ ', '😀 ', '\u200b ', 'e\u0301 ', '\n', '<think>Relevant</think>', 'İ '))
      .map((all) => all.join(''));
    fc.assert(
      fc.property(
        around,
        fc.constantFrom('Not Relevant', 'NOT\u00a0relevant', 'ｎot_relevant'),
        around,
        (before, answer, after) => {
          const text = `${before}\nAnswer: ${answer}\n${after}`;
          const { start, end } = read(relevance, text).found!;
          expect(text.slice(start, end)).toBe(answer);
        },
      ),
      { seed: 1 },
    );
  });

  test.each([
    ['**YES**.', false],
    ['<think>Hm.</think> Final answer: yes', false],
    ['```json\n{"label": "YES"}\n```', false],
    ['YES, it is.', true],
    ['Because.\nAnswer: YES', true],
    ['I cannot', true],
    ['', false],
  ])('%j says more than the label: %j', (text, saidMore) => {
    expect(read(yesNo, text).saidMore).toBe(saidMore);
  });
});

test.each<[string, (string | undefined)[] | undefined]>([
  ['["Bar", "hotel"]', ['Bar', 'Hotel']],
  ['For ["x", "y"]:\n```json\n[\n  "Bar",\n  "Hotel"\n]\n```', ['Bar', 'Hotel']],
  ["{'answers': ['Bar', Hotel]}", ['Bar', 'Hotel']],
  ['[{"name": "THE HOTEL", "category": "Bar"}, {"name": "THE BAR"}]', ['Bar', undefined]],
  ['["JOE\'S BAR", null, "Cafe"]', [undefined, undefined, undefined]],
  ['[{"id": 2, "label": "Bar"}, {"id": 1, "label": "Hotel"}]', [undefined, undefined]],
  ['[{"tags": ["x"], "label": "Bar"}, {"tags": [], "label": "Hotel"}]', ['Bar', 'Hotel']],
  ['["Bar", "Hot', undefined],
])('the list in %j is %j', (text, labels) => {
  expect(readList(text, vocabularyOf(['Bar', 'Hotel']))?.map(({ found }) => found?.label)).toEqual(labels);
});

test.each<[string, boolean]>([
  ['["spam", "ham"]', true],
  ['[{"id": 1, "label": "spam"}, {"id": 2, "label": "ham"}]', true],
  ['[{"id": 57, "label": "spam"}, {"id": 12, "label": "ham"}]', true],
  [
    '[{"text": "Win!", "label": "spam", "confidence": 2}, {"text": "Hi", "label": "ham", "confidence": 1}]',
    true,
  ],
  ['[{"id": 2, "label": "spam"}, {"id": 1, "label": "ham"}]', false],
  ['[{"id": 12, "label": "ham"}, {"id": 57, "label": "spam"}]', false],
  ['[{"row": 1, "label": "spam"}, {"row": 1, "label": "ham"}]', false],
  ['[{"index": "1", "label": "spam"}, {"index": "3", "label": "ham"}]', false],
  ['[{"text": "Hi", "label": "ham"}, {"text": "win!", "label": "spam"}]', false],
  ['[{"ticket": 2, "label": "spam"}, {"ticket": 1, "label": "ham"}]', false],
  ['[{"2": "spam"}, {"1": "ham"}]', false],
  ['[{"1": "spam"}, {"2": "ham"}]', true],
  ['["2. ham", "1. spam"]', false],
  ['["spam"]', false],
])('the list %j fits its rows: %j', (text, fits) => {
  const rows = [{ cells: ['57', 'Win!'] }, { cells: ['12', 'Hi'] }];
  expect(fitsRows(readList(text, vocabularyOf(spamHam)), rows)).toBe(fits);
});

describe('replies as an answer', () => {
  const reading = (replies: Partial<Reply>[], answer: AnswerPlan = {}) =>
    readerFor({
      labels: labelsOf(yesNo),
      model: { kind: 'server', name: '', url: '' },
      settings: { answer },
    })({
      kind: 'replies',
      replies: replies.map((reply) => ({ text: '', isCutOff: false, ...reply })),
    });
  const vote = (...texts: string[]) => reading(texts.map((text) => ({ text })));

  test('in a vote, cases do not split, the unreadable abstain, and agreement is over all samples', () => {
    expect(vote('NO', 'yes', 'Yes.', 'hm', 'hm')).toMatchObject({
      predicted: 'YES',
      agreement: 0.4,
      confidence: 0.4,
    });
    expect(vote('hm', 'no', 'yes')).toMatchObject({ predicted: 'NO', agreement: 1 / 3 });
    expect(vote('hm', 'hm')).toMatchObject({ predicted: null, isUnread: true, agreement: null });
    expect(vote('yes')).toMatchObject({ predicted: 'YES', agreement: null, confidence: null });
  });

  test('unparsed counts as a label, and is still reported', () => {
    expect(reading([{ text: 'hm' }], { unparsed: 'NO' })).toMatchObject({
      predicted: 'NO',
      isUnread: true,
      confidence: null,
    });
  });
});
