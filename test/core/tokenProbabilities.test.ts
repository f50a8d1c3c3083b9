import { expect, test } from 'vitest';
import { tokenWeigher } from '../../src/core/replies/tokenProbabilities';

/** The first label was written, beginning with the first token. */
function weightsOf(names: string[], top: [string, number][]) {
  const [written] = top[0]!;
  const start = written.length - written.trimStart().length;
  const text = written.slice(0, start) + names[0]!;
  const choice = {
    start: 0,
    end: written.length,
    top: top.map(([token, p]): [string, number] => [token, Math.log(p)]),
  };
  return tokenWeigher(names.map((name) => ({ name, answers: [name] })))(
    { text, isCutOff: false, choices: [choice] },
    { label: names[0]!, start, end: text.length },
  );
}

const topOf = (tokens: Record<string, number>) => Object.entries(tokens);

test.each<[string[], Record<string, number>, number[]]>([
  [['yes', 'no'], { ' yes': 0.5, ' YES': 0.1, ' no': 0.2, ' The': 0.1 }, [0.6, 0.2]],
  [['spam', 'ham'], { spam: 0.55, h: 0.45 }, [0.55, 0.45]],
  [['ham', 'spam'], { h: 0.55, sp: 0.45 }, [0.55, 0.45]],
  [['Relevant', 'Irrelevant'], { Re: 0.51, Ir: 0.49 }, [0.51, 0.49]],
  [['好评', '差评'], { 好: 0.6, 差: 0.4 }, [0.6, 0.4]],
  [['1', '-1'], { ' 1': 0.6, ' -': 0.4 }, [0.6, 0.4]],
  [['B', 'A'], { B: 0.6, A: 0.3, The: 0.1 }, [0.6, 0.3]],
  [['yes', 'no', 'none'], { yes: 0.5, no: 0.3, none: 0.2 }, [0.5, 0.3, 0.2]],
  [['spam', 'no spam'], { spam: 0.6, no: 0.4 }, [0.6, 0.4]],
  [['spam', 'ham'], { spam: 0.6, 'ham"}': 0.4 }, [0.6, 0.4]],
  [['spam', 'ham'], { spam: 0.99, The: 0.005, It: 0.001 }, [0.99, 0]],
])('with the labels %j, the tokens %j give %j', (names, tokens, weights) => {
  expect(weightsOf(names, topOf(tokens))).toEqual(
    weights.map((weight): unknown => expect.closeTo(weight, 9)),
  );
});

test.each<[string, string[], Record<string, number>]>([
  ['one token is given', ['spam', 'ham'], { spam: 0.55 }],
  ['one token is given as certain', ['spam', 'ham'], { spam: 1 }],
  ['the other tokens have no probability', ['spam', 'ham'], { spam: 1, ham: 0 }],
  ['a rival may be just out of the list', ['spam', 'ham'], { spam: 0.4, The: 0.3 }],
  ['a token may begin a rival or a sentence', ['Relevant', 'Irrelevant'], { Relevant: 0.6, I: 0.4 }],
  ['a rival may deny the label', ['spam', 'ham'], { spam: 0.55, Not: 0.44, ham: 0.01 }],
  ['a token begins two labels', ['card fee', 'card lost'], { card: 0.9, The: 0.1 }],
  ['a short token begins two labels', ['positive', 'negative', 'neutral'], { positive: 0.6, ne: 0.4 }],
  ['a token is part of a character', ['好评', '差评'], { 好: 0.6, 'bytes:\\xe5\\xb7': 0.4 }],
  ['a token is a broken character', ['好评', '差评'], { 好: 0.6, '\ufffd': 0.4 }],
  ['a space may come before a rival', ['none', '1'], { ' none': 0.6, ' ': 0.4 }],
])('there are no probabilities when %s', (_, names, tokens) => {
  expect(weightsOf(names, topOf(tokens))).toBeUndefined();
});

test('there are no probabilities when the label is a key, whose value was the choice', () => {
  const top = topOf({ pass: 0, fail: -9 });
  const reply = { text: '{"pass": true}', isCutOff: false, choices: [{ start: 2, end: 6, top }] };
  const weigh = tokenWeigher(['pass', 'fail'].map((name) => ({ name, answers: [name] })));
  expect(weigh(reply, { label: 'pass', start: 2, end: 6 })).toBeUndefined();
});
