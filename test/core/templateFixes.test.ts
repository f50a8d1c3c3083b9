import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { draftOf } from '../../src/core/authoring/draft';
import { withExampleTurns } from '../../src/core/authoring/exampleTurns';
import { goldFixes } from '../../src/core/authoring/goldFixes';
import { withLateTextFirst } from '../../src/core/authoring/lateText';
import { planned, promptText } from '../support/prompts';

const draft = (body: string) => draftOf(path.resolve('p.prompty'), `${body}\n`);
const advice = 'Think it over, and reply with one word.';

describe('Move it before the row', () => {
  test.each([
    ['user:\n<ticket>\n{{ text }}\n</ticket>\n@', 'user:\n@\n<ticket>\n{{ text }}\n</ticket>'],
    ['user:\nTicket:\n{{ text }}\n@\nAnswer:', 'user:\n@\nTicket:\n{{ text }}\nAnswer:'],
    [
      'user:\n```\n{{ text }}\n```\n@\n**Team:**\nassistant:',
      'user:\n@\n```\n{{ text }}\n```\n**Team:**\nassistant:',
    ],
    [
      '[Start]\n{{ text }}\n[The End of the Ticket]\n@\n<answer>',
      '@\n[Start]\n{{ text }}\n[The End of the Ticket]\n<answer>',
    ],
    ['user:\n{{ text }}\n@\nThe team is', 'user:\n@\n{{ text }}\nThe team is'],
    ['user:\n{{ text }}\n@\n### Final answer', 'user:\n@\n{{ text }}\n### Final answer'],
    ['user:\n---\n{{ text }}\n---\n@\nWhich team?', 'user:\n@\n---\n{{ text }}\n---\nWhich team?'],
    [
      'user:\nYou sort mail.\n\nHere it is:\n\n<a>\n\n{{ text }}\nSigned\n</a>\n\n<rules>\n@\n</rules>\n\nAnswer:',
      'user:\nYou sort mail.\n\n<rules>\n@\n</rules>\n\nHere it is:\n\n<a>\n\n{{ text }}\nSigned\n</a>\n\nAnswer:',
    ],
    [
      'user:\n{% if text %}\n{{ text }}\nFin\n{% endif %}\n{% for l in labels %}{{ l }}{% endfor %} {{ rubric }}',
      'user:\n{% for l in labels %}{{ l }}{% endfor %} {{ rubric }}\n{% if text %}\n{{ text }}\nFin\n{% endif %}',
    ],
  ])('leaves the marks around the row and the last cue in place, in %j', (before, after) => {
    expect(withLateTextFirst(draft(before.replace('@', advice)), ['text'])).toBe(
      `${after.replace('@', advice)}\n`,
    );
  });

  test.each([
    'user:\n<ticket>\n{{ text }}\n</ticket>\nAnswer:',
    'user:\n{{ text }}\nJudge the ticket above, and reply with one word.',
    `user:\n{{ text }}\nassistant:\nI see.\nuser:\n${advice}`,
    `user:\n{{ text }}\n${advice} The teams:\nbilling\ntechnical\nshipping`,
    `user:\n{\n"ticket": "{{ text }}",\n"channel": "email"\n}\n${advice}`,
    `user:\n=== START ===\n{{ text }}\n=== TICKET ENDS HERE ===\n${advice}`,
    `user:\n{{ text }}\n${advice}\nReply as JSON:\n{"label":`,
    `user:\n1. Read this: {{ text }}\n2. ${advice}\n3. Reply now.`,
  ])('is not offered for %j', (body) => {
    expect(withLateTextFirst(draft(body), ['text'])).toBeUndefined();
  });
});

test("gold in a condition among the examples becomes the example's own gold, and not its answer", () => {
  const body = '{% for e in examples %}{% if label == "a" %}yes{% endif %}{% endfor %}';
  const start = body.indexOf('label');
  expect(goldFixes(draft(body), { start, end: start + 5 }, []).map(({ title }) => title)).toEqual([
    'Change to e.label',
  ]);
});

describe('Show the examples as earlier turns', () => {
  const turns = (asked: string) =>
    `{% for example in examples %}\nuser:\n${asked}\nassistant:\n{{ example.expected }}\n{% endfor %}\n`;

  test.each([
    [
      '@user:\n{{ rubric }} {{ "x" and text | upper }} {{ row["A b"] }}',
      '{{ rubric }} {{ "x" and example.text | upper }} {{ example["A b"] }}',
    ],
    [
      '@user:\n{% if text %}{{ text }}{% endif %}\nassistant:',
      '{% if example.text %}{{ example.text }}{% endif %}',
    ],
    ['{% set short = text[:9] %}\n@user:\n{{ short }}', '{% set short = example.text[:9] %}\n{{ short }}'],
    [
      'system:\nBe brief.\nTicket: {{ text }}\n@user:\nWhich team?',
      'Ticket: {{ example.text }}\nWhich team?',
    ],
    [
      '@user:\n{{ text }}\nassistant:\nI see.\nuser:\nWhich?',
      '{{ example.text }}\nassistant:\nI see.\nuser:\nWhich?',
    ],
  ])("shows each example's own text, in %j", (body, asked) => {
    expect(withExampleTurns(draft(body.replace('@', '')), ['text', 'row'])).toBe(
      `${body.replace('@', turns(asked))}\n`,
    );
  });

  test('gives the row a user turn, if it has none', () => {
    expect(withExampleTurns(draft('Be brief.\nText: {{ text }}'), ['text'])).toBe(
      `Be brief.\n${turns('Text: {{ example.text }}')}user:\nText: {{ text }}\n`,
    );
  });
});

describe('mistakes that would give a believable wrong figure', () => {
  const messagesOf = async (body: string, settings = 'data: data.csv') =>
    (
      await planned({
        prompt: promptText(settings, body),
        data: 'text,topic,label\na,t,x\nb,t,y\n',
        files: { 'train.csv': 'text,label\nc,x\nd,y\n' },
      })
    ).messages;

  test.each([
    ['system: Be brief\nuser:\n{{ text }}', ['system:']],
    ['System: Be brief\nUser: {{ text }}', ['System:', 'User:']],
    ['{# mine #}\nsystem: Be brief\nuser: {{ text }}', ['system:', 'user:']],
    ['system:\nBe brief\nUser: {{ text }}', ['User:']],
    ['user:\nfun\nassistant: x\nuser:\n{{ text }}', ['assistant:']],
    ['user:\nhello\nassistant: x\nuser: {{ text }}', ['assistant:', 'user:']],
    ['Classify this.\nUser: {{ text }}\nLabel:', ['warning: User:']],
    ['System:\nRoute it.\nUser:\n{{ text }}\nSystem: Windows 11', ['warning: System:']],
    ['user:\nJudge this.\nuser: {{ topic }}\nassistant: {{ text }}', []],
    ['{{ topic }}\nUser: {{ text }}\nAssistant: x', []],
    ['{% set system = topic %}\nuser:\nsystem: {{ system }}\ntext: {{ text }}', []],
    ['Judge this.\nUser: {{ topic }}\nAssistant: {{ text }}', []],
    ['user:\nUser: {{ topic }}\nSystem: {{ text }}', []],
    ['user: {# the row #}\n{{ text }} system: x\n{#\nsystem: x #}', []],
  ])('a role with text on its line, in %j', async (body, roles) => {
    const messages = await messagesOf(body);
    expect(
      messages.map((message) =>
        /^p\.prompty:\d+:1: (warning: )?"(.*?)" starts a message only/.exec(message)?.slice(1).join(''),
      ),
    ).toEqual(roles);
  });

  test.each([
    ['{{ text }}', 'p.prompty:9:4: "text" comes from the row being judged'],
    ['{{ row.text | upper }}', 'write e.text'],
    ['{% set t = text %}{{ t }}', 'write e.text'],
    ['{{ own }}', 'p.prompty:9:4: "own" comes from the row'],
    ['{{ e.text }} {{ topic }}', 'warning: "topic" comes from the row'],
    ['{{ e.text }} or {{ text }}', undefined],
    ['{{ e.text }} {{ own }}', undefined],
    ['{% if text %}{{ e.text }}{% endif %}', undefined],
  ])("the row's own text among the examples, as in %j", async (shown, message) => {
    const body = `{% set own = text %}{% for e in examples[:2] %}\n${shown} {{ e.expected }}{% endfor %}\nuser:\n{{ text }}`;
    expect(await messagesOf(body, 'data: data.csv\nexamples: { from: train.csv, perLabel: 1 }')).toEqual(
      message ? [expect.stringContaining(message)] : [],
    );
  });

  test.each([
    ['{% if text %}}{{ text }}{% endif %}', 1],
    ['{# note #}#}{{ text }}}', 2],
    ['{"text": {{ text }}} {"a": {% if text %}1{% endif %}}', 0],
  ])('a closing brace too many, in %j', async (body, strays) => {
    expect(await messagesOf(`user:\n${body}`)).toEqual(
      Array(strays).fill(expect.stringMatching(/warning: .* closes nothing/)),
    );
  });
});
