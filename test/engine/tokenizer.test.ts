import fc from 'fast-check';
import { expect, test } from 'vitest';
import { chatTokenizerIn } from '../../src/engine/text/folderVocabulary';
import { alteredCheckpoint } from '../support/alteredCheckpoint';
import { referenceModel } from '../support/reference';

const withTemplate = (template: string | null) =>
  chatTokenizerIn(alteredCheckpoint('llama', { 'tokenizer_config.json': { chat_template: template } }));
const hello = [{ role: 'user', content: 'hello' }];

test("a control token's text in a message stays text", () => {
  const tokenizer = chatTokenizerIn(referenceModel('llama'));
  const parts = fc.array(
    fc.constantFrom('<|end|>', '<|assistant|>', '<|', 'end', '|>', '\n', 'x', '\u{F0000}', '$&'),
  );
  fc.assert(
    fc.property(parts, (chosen) => {
      const content = chosen.join('');
      // This tokenizer has a token for each byte, and its control tokens from 256 up.
      const bytes = [...content].flatMap((character) => tokenizer.encodeText(character));
      expect(tokenizer.encodeChat([{ role: 'user', content }])).toEqual([256, 260, ...bytes, 262, 7, 261, 7]);
    }),
    { seed: 1 },
  );
});

test('the date is pinned, and thinking is off unless it is allowed', () => {
  const tokenizer = withTemplate(
    '{% if strftime_now is defined %}{{ strftime_now("%d %b %Y") }}{% endif %}{% if enable_thinking is false %}!{% endif %}{{ messages[0].content }}',
  );
  expect(tokenizer.encodeChat(hello)).toEqual(tokenizer.encodeText('26 Jul 2024!hello'));
  expect(tokenizer.encodeForReply(hello, undefined).prompt).toEqual(tokenizer.encodeText('26 Jul 2024hello'));
});

test("a template's refusal is explained", () => {
  const tokenizer = withTemplate('{{ raise_exception("System role not supported") }}');
  expect(() => tokenizer.encodeChat(hello)).toThrow(
    /refuses the prompt's turns \(user\): "System role not supported"/,
  );
});

test('a template that would silently leave a turn out is refused', () => {
  const tokenizer = withTemplate(
    '{% for m in messages %}{% if m.role == "user" %}{{ m.content }}{% endif %}{% endfor %}',
  );
  expect(() => tokenizer.encodeChat([{ role: 'system', content: 'Rules' }, ...hello])).toThrow(
    /leaves out the text of a system turn/,
  );
});

test('a checkpoint without a template is refused', () => {
  expect(() => withTemplate(null)).toThrow(/no chat template/);
});
