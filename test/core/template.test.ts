import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parsePrompt } from '../../src/core/prompt/prompty';
import { messageOfTurn, toTurns } from '../../src/core/template/messages';
import { parseTemplate } from '../../src/core/template/parse';
import { render } from '../../src/core/template/render';
import { valueOf, type Fields } from '../../src/core/template/values';
import { outsideFile } from '../support/outsideFiles';

function pieces(template: string, inputs: object) {
  const { nodes, error } = parseTemplate(template);
  if (error) throw error;
  return render(nodes, valueOf(inputs) as Fields);
}

const rendered = (template: string, inputs: object = {}) =>
  pieces(template, inputs)
    .map(({ text }) => text)
    .join('');

describe('rendering', () => {
  const inputs = { a: 'x', blank: '', n: 2, list: ['p', "q's"], none: [], map: { 'odd name': 'v' } };
  test.each([
    ['{{a}} {{ map["odd name"] }} {{ list[0] }} {{ list[-1] }}', "x v p q's"],
    ['{% if n == 1 %}one{% elif n == 2 %}two{% else %}more{% endif %}', 'two'],
    ['{% if not none and (blank or a) and "p" in list and "z" not in a %}yes{% endif %}', 'yes'],
    ['{% if list | length >= 2 %}long{% endif %}', 'long'],
    [
      '{% for i in list %}{{ loop.index }}/{{ loop.length }}{% if not loop.last %}, {% endif %}{% endfor %}',
      '1/2, 2/2',
    ],
    [
      '{% for a in list %}{% for b in [1] %}{{ loop.index0 }}{% endfor %}{{ loop.index0 }}{% endfor %}{{ a }}',
      '0001x',
    ],
    ['a \n{#- {{ gone }} -#}\n b {{- a -}} \n c', 'abxc'],
    ['1 {%- if a -%} 2 {%- endif %} 3', '12 3'],
    ['{{ blank | default("d") }}|{{ blank | default("d", true) }}|{{ absent | default("d") }}', '|d|d'],
    ['{{ " A b " | trim | lower }}{{ a | upper }}{{ "😀é" | length }}', 'a bX2'],
    ['{{ list | join("\\n") }}', "p\nq's"],
    ['{{ list }} {{ true }} {{ "}}" }}', `['p', "q's"] True }}`],
    ['{% set b = a | upper %}{{ b }}{% if n %}{% set a = "y" %}{% endif %}{{ a }}', 'Xy'],
    ['{% for i in list %}{{ a }}{% set a = i %}{{ a }}{% endfor %}{{ a }}', "xpxq'sx"],
    [
      '{% for k, v in map.items() %}{{ k }}={{ v }}{% endfor %} {{ map.keys() | join }}{{ map.values() | join }}',
      'odd name=v odd namev',
    ],
    [
      '{% set m = {2: "b", "x": {"c": 1},} %}{% for (k, v) in m.items() %}{{ k }}{% endfor %}{{ m[2] }}{{ m.x.c }}',
      '2xb1',
    ],
    ['{% for a, b in [[1, 2], [3, 4]] %}{{ b }}{{ a }}{% endfor %}', '2143'],
    [
      '{{ "😀bcde"[:2] }} {{ "abcde"[-2:] }} {{ "abcde"[1:-1:2] }} {{ "abc"[::-1] }} {{ "abc"[5:] }}{{ list[1:] }}',
      `😀b de bd cba ["q's"]`,
    ],
    ['{{ "one two three four" | truncate(12) }}', 'one two...'],
    ['{{ "one two three four" | truncate(13) }}', 'one two three four'],
    ['{{ "one two three four" | truncate(12, true) }}', 'one two t...'],
    ['{{ "😀😀😀😀😀" | truncate(length=4, end="…", leeway=0) }}', '😀😀😀…'],
    ['{{ a.constructor }}{{ map.__proto__ }}{{ list.length }}', ''],
  ])('%s', (template, expected) => {
    expect(rendered(template, inputs)).toBe(expected);
  });

  test.each(['', ' ', 'false', 'FALSE', 'False', '0', '0.0', '0,00'])(
    'the cell %j is false in a condition, and is shown as it is',
    (cell) => {
      const conditions =
        '{% if cell %}a{% endif %}{% if not cell %}b{% endif %}{% if cell or cell %}c{% endif %}{% set both = cell and 1 %}{% if both %}d{% endif %}';
      expect(rendered(`${conditions}{{ cell | default("", true) }}{{ cell or "" }}`, { cell })).toBe(
        `b${cell}${cell}`,
      );
    },
  );

  test.each(['true', '1', '0.5', 'no', '00', 'None'])('the cell %j is true in a condition', (cell) => {
    expect(rendered('{% if cell %}yes{% endif %}', { cell })).toBe('yes');
  });

  test.each([
    ['{{ a | truncate("9") }}', /whole number/],
    ['{{ a | truncate(2) }}', /room for its ending/],
    ['{{ a | truncate(size=9) }}', /no argument "size"/],
    ['{{ a.strip() }}', /cannot call "strip"/],
    ['{% for k, v in list %}{% endfor %}', /2 parts/],
    [`{% set l = [a, a] %}${'{% set l = [l, l] %}'.repeat(40)}`, /8 million/],
    ['{% set a = [a] %}'.repeat(200), /nested too deeply/],
  ])('refuses %s', (template, message) => {
    expect(() => rendered(template, inputs)).toThrow(message);
  });

  test('refuses to compare a cell with a number, which could never be true', () => {
    expect(() => rendered('{% if a == 1 %}{% endif %}', { a: '1' })).toThrow(/Cells are text/);
  });

  test('stops loops and text that grow without bound', () => {
    const list = Array.from({ length: 100 }, () => 'x'.repeat(1000));
    expect(() => rendered('{% for a in list %}'.repeat(5) + '{% endfor %}'.repeat(5), { list })).toThrow(
      /100,000/,
    );
    expect(() => rendered('{{ list | join(list | join(list | join)) }}', { list })).toThrow(/8 million/);
  });
});

describe('syntax errors', () => {
  test.each([
    ['Hi {{ text', '1:4', 'not closed'],
    ['{{ text }\nmore', '1:1', 'not closed'],
    ['\n{% if a %}x', '2:4', 'Add {% endif %}'],
    ['{% for a in b %}{% endif %}', '1:20', 'Close the open "for"'],
    ['{% fro a in b %}', '1:4', 'Did you mean "for"?'],
    ['{{ a | uper }}', '1:8', 'Did you mean "upper"?'],
    ['{{ Ticket Text }}', '1:11', 'row["Odd Name"]'],
    ['{{ 7*7 }}', '1:5', 'Unexpected "*"'],
    ['{% if a is defined %}', '1:9', 'Write {% if name %}'],
    ['{{ a if b else c }}', '1:6', 'inside another tag'],
    ['{% set a %}x{% endset %}', '1:10', 'A block of text'],
    ['{% for a in b %}{% else %}{% endfor %}', '1:20', 'A loop cannot have'],
    ['{# note', '1:1', 'comment is not closed'],
    ['---\r\nname: x\r\n---\r\n{{ }}', '4:4', 'Expected a name'],
    ['---\nname: [x\n---\n', '3:1', 'not valid YAML'],
    ['---\nname: x\n', '1:1', 'front matter is not closed'],
    ['---\na: &a [*a]\n---\n', '2:7', 'alias'],
  ])('%j', (text, position, message) => {
    const [first] = parsePrompt('p.prompty', text).diagnostics;
    expect(`${first!.place!.line}:${first!.place!.column}`).toBe(position);
    expect(first!.message).toContain(message);
  });

  test('no text crashes the parser, and every position is inside the file', () => {
    const parts = [
      '{{',
      '}}',
      '{%',
      '%}',
      '{#',
      '-',
      '---\n',
      '\n',
      '\r',
      ' ',
      'if ',
      'for a in ',
      'endif',
      '(',
      '[',
      ']',
    ];
    const more = ['"', '|', 'a', ': ', '.', '*a', '&a ', '{', 'metadata', 'inputs', '? ', '!!', '- ', '😀'];
    const texts = fc
      .array(fc.constantFrom(...parts, ...more), { maxLength: 30 })
      .map((chosen) => chosen.join(''));
    fc.assert(
      fc.property(texts, texts, (front, body) => {
        const { prompt, diagnostics } = parsePrompt('p.prompty', `---\n${front}\n---\n${body}`);
        const lines = prompt.source.text.split('\n');
        for (const { place } of diagnostics) {
          expect(place!.endColumn).toBeLessThanOrEqual(lines[place!.endLine - 1]!.length + 1);
        }
      }),
      { seed: 1, numRuns: 2000 },
    );
  });
});

const toMessages = (given: Parameters<typeof toTurns>[0]) => toTurns(given).map(messageOfTurn);

describe('role lines', () => {
  test('split the text into messages', () => {
    expect(
      toMessages(pieces('Intro\n\n  User :\n  hi \n\n# assistant[name="a"]:\nuser: inline\n', {})),
    ).toEqual([
      { role: 'system', content: 'Intro' },
      { role: 'user', content: '  hi ' },
      { role: 'assistant', content: 'user: inline' },
    ]);
  });

  test('cannot be made by a value, whole or in part', () => {
    const value = fc
      .array(fc.constantFrom('user', 'User', ':', '\n', ' ', '{{ 7*7 }}', 'x'))
      .map((all) => all.join(''));
    fc.assert(
      fc.property(value, (text) => {
        const template = 'user:\n<\n{{ text }}\nuser:{{ text }}\n{{ text }}user:\n{{ text }}:\n>';
        expect(toMessages(pieces(template, { text }))).toEqual([
          { role: 'user', content: `<\n${text}\nuser:${text}\n${text}user:\n${text}:\n>` },
        ]);
      }),
      { seed: 1, numRuns: 500 },
    );
  });
});

interface Vector {
  name: string;
  stage: string;
  input: { template: string; engine?: string; inputs: object; rendered: string };
  expected: { rendered: string; messages: { role: string; content: { value: string }[] }[] };
}

const vectorFile = outsideFile('formats/prompty/vectors.json');

describe.skipIf(!vectorFile)("Prompty's own vectors", () => {
  const vectors = vectorFile ? (JSON.parse(readFileSync(vectorFile, 'utf8')) as Vector[]) : [];
  // Mustache and conversation threads are outside the subset.
  const inSubset = vectors.filter(
    ({ name, input }) => input.engine !== 'mustache' && !name.startsWith('thread'),
  );

  test.each(inSubset.filter(({ stage }) => stage === 'render'))('render $name', ({ input, expected }) => {
    expect(rendered(input.template, input.inputs)).toBe(expected.rendered);
  });

  test.each(inSubset.filter(({ stage }) => stage === 'parse'))('parse $name', ({ input, expected }) => {
    expect(toMessages([{ text: input.rendered, origin: 'template' }])).toEqual(
      expected.messages.map(({ role, content }) => ({ role, content: content[0]!.value })),
    );
  });
});
