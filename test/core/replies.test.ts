import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { answerFinder } from '../../src/core/replies/findAnswer';
import { readList, readReply } from '../../src/core/replies/readReply';
import { readerFor } from '../../src/core/results/reading';
import type { AnswerPlan, Reply } from '../../src/core/results/run';

const labelsOf = (names: string[]) => names.map((name) => ({ name, answers: [name] }));
const relevance = ['Relevant', 'Not Relevant'];
const yesNo = ['YES', 'NO'];
const read = (names: string[], text: string, isCutOff = false) =>
  readReply({ text, isCutOff }, answerFinder(labelsOf(names)));

describe('a reply is read', () => {
  test.each<[string[], string, string | undefined]>([
    [relevance, 'relevant', 'Relevant'],
    [relevance, '**Not Relevant**', 'Not Relevant'],
    [relevance, '**Not** relevant.', 'Not Relevant'],
    [relevance, '"NOT_RELEVANT"', 'Not Relevant'],
    [relevance, 'not\\_relevant', 'Not Relevant'],
    [relevance, 'Not-relevant', 'Not Relevant'],
    [relevance, 'Not\u00a0 Rele\u200bvant', 'Not Relevant'],
    [relevance, 'Ｒｅｌｅｖａｎｔ', 'Relevant'],
    [relevance, '_Relevant_', 'Relevant'],
    [relevance, '```json\n{"label": "Not Relevant"}\n```', 'Not Relevant'],
    [relevance, '{"why": "It looks Relevant. Answer: Relevant?", "answer": "Not Relevant"}', 'Not Relevant'],
    [relevance, '{"answer": "unsure", "why": "maybe Relevant"}', undefined],
    [relevance, '{"label": "Relevant", "category": "news"}', 'Relevant'],
    [relevance, 'Relevant?\nAnswer: {\n"label": "Not Relevant"}', 'Not Relevant'],
    [relevance, 'Relevant?\nfinal_answer: Not Relevant', 'Not Relevant'],
    [yesNo, 'Sexist or not\nNO', 'NO'],
    [relevance, '{"relevant": false}', undefined],
    [relevance, '<think>Relevant? Answer: Relevant</think>\n\nNot Relevant', 'Not Relevant'],
    [relevance, 'Relevant, surely.</think>Not Relevant', 'Not Relevant'],
    [relevance, '<think>It is Relevant', undefined],
    [relevance, 'It could be Not Relevant.\nAnswer: Not Relevant?\n\n**Final Answer:** Relevant', 'Relevant'],
    [relevance, 'Relevant in part. **Answer**:\n\n> Not Relevant', 'Not Relevant'],
    [relevance, 'Relevant in part.\nAnswer:\n```text\nNot Relevant\n```', 'Not Relevant'],
    [relevance, 'It is Relevant.\nAnswer: I do not know', undefined],
    [relevance, 'Irrelevant', undefined],
    [relevance, 'non-relevant', undefined],
    [relevance, 'It isn’t relevant', undefined],
    [['Relevant', 'Irrelevant'], 'Not relevant', undefined],
    [['spam', 'ham'], 'Not "spam", but ham', 'ham'],
    [relevance, 'Answer: Not Relevant\nIt lacks the answer: it is only relevant to cats', 'Not Relevant'],
    [relevance, 'Not Relevant. It does not give the answer: it is about cats.', 'Not Relevant'],
    [relevance, '{"label": "Not Relevant", "parts": [{"verdict": "Relevant"}]}', 'Not Relevant'],
    [relevance, '{"next": {"label": "Relevant"}, "label": "unsure"}', undefined],
    [relevance, 'Here it is:\n{"relevant": false}', undefined],
    [relevance, 'Maybe Relevant.\nLabel: Not Relevant', 'Not Relevant'],
    [relevance, 'Maybe Relevant. The answer is **Not Relevant**.', 'Not Relevant'],
    [relevance, 'Not Relevant: the answer is on a more relevant page', 'Not Relevant'],
    [relevance, 'Maybe Relevant. <answer>Not Relevant</answer>', 'Not Relevant'],
    [['good', 'bad', 'rather good'], 'not rather good, bad', 'bad'],
    [['spam', 'ham'], 'not at all spam', undefined],
    [['spam', 'ham'], 'Spam: no', undefined],
    [['spam', 'ham'], '**Spam:** No\nHam: yes', 'ham'],
    [['spam', 'ham'], 'Is it spam? No, it is ham.', 'ham'],
    [['spam', 'ham'], 'spam = False', undefined],
    [['spam', 'ham'], 'Spam: no sender is named', 'spam'],
    [yesNo, 'Sexist: no', 'NO'],
    [yesNo, 'I cannot', undefined],
    [yesNo, 'Nobody knows, no-one at all', undefined],
    [yesNo, 'No, although yes is close', 'NO'],
    [yesNo, 'Yes—it is', 'YES'],
    [yesNo, '', undefined],
    [['1', '10', '-1', '0'], 'Score: 10/10', '10'],
    [['1', '10', '-1', '0'], '−1.', '-1'],
    [['1', '10', '-1', '0'], '- 1.0', '1'],
    [['1', '0'], '0.15 or -1 or 1,000', undefined],
    [['A', 'B'], 'It is a clear B', 'B'],
    [['A', 'B'], '(a)', 'A'],
    [['us', 'US'], 'US', 'US'],
    [['us', 'US'], 'Us', undefined],
    [['C', 'C++', 'C#'], 'c++', 'C++'],
    [['card', 'card_arrival'], 'Card arrival', 'card_arrival'],
    [['card', 'fee'], 'card_arrival', undefined],
    [['相关', '不相关'], '答案是不相关。', '不相关'],
    [['👍', '👎'], 'So: 👎', '👎'],
    [['café', 'bar'], 'CAFE\u0301', 'café'],
  ])('%j in %j is %j', (names, text, label) => {
    expect(read(names, text).found?.label).toBe(label);
  });

  test('but not where the cut may have fallen inside a longer answer', () => {
    expect(
      [read(['1', '10'], 'Answer: 1', true), read(['1', '10'], 'Answer: 1. It', true)].map(
        ({ found }) => found?.label,
      ),
    ).toEqual([undefined, '1']);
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
          const text = `${before} ${answer} ${after}`;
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
  ['["Bar", "Hot', undefined],
])('the list in %j is %j', (text, labels) => {
  expect(readList(text, answerFinder(labelsOf(['Bar', 'Hotel'])))?.map((found) => found?.label)).toEqual(
    labels,
  );
});

describe('replies as an answer', () => {
  const reading = (replies: Partial<Reply>[], answer: AnswerPlan = {}, names = yesNo) =>
    readerFor({
      labels: labelsOf(names),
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

  test("a server's probabilities are those of the answer's first token, where that tells labels apart", () => {
    const withTop = (text: string, top: Record<string, number>, names?: string[]) => {
      const choices = [
        {
          start: 7,
          end: 7 + Object.keys(top)[0]!.length,
          top: Object.entries(top).map(([token, p]): [string, number] => [token, Math.log(p)]),
        },
      ];
      return reading([{ text: `Answer:${text}`, choices }], {}, names);
    };
    const { probabilities, labelMass } = withTop(' Yes', {
      ' Yes': 0.5,
      ' YES': 0.1,
      ' no': 0.2,
      ' N': 0.1,
      ' Not': 0.1,
    });
    expect([...probabilities!, labelMass]).toEqual(
      [0.75, 0.25, 0.8].map((value): unknown => expect.closeTo(value, 9)),
    );
    expect(withTop(' card fee', { ' card': 0.9 }, ['card fee', 'card lost'])).toMatchObject({
      predicted: 'card fee',
      probabilities: null,
    });
  });
});
