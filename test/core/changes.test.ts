import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withListsReversed } from '../../src/core/stability/labelLists';
import { withTypos } from '../../src/core/stability/typos';

const labels = ['bug', 'billing', 'billing error'];

test.each([
  ['One of: bug, billing or billing error.', 'One of: billing error, billing or bug.'],
  ['Say "bug", "billing", or "billing error"', 'Say "billing error", "billing", or "bug"'],
  ['BUG/BILLING/BILLING ERROR', 'BILLING ERROR/BILLING/BUG'],
  [
    'Teams:\n1. bug: code\n2. **billing**: money\n3. billing error - wrong\nGo.',
    'Teams:\n1. billing error - wrong\n2. **billing**: money\n3. bug: code\nGo.',
  ],
  [
    '- bug, as in a crash\n- billing\n- billing error\n',
    '- billing error\n- billing\n- bug, as in a crash\n',
  ],
])('the list in %j is reversed', (text, reversed) => {
  expect(withListsReversed(text, labels)).toBe(reversed);
});

test.each([
  'Say bug if it crashes, billing if it costs, and billing error otherwise.',
  'Never bug or billing.',
  'debug, billing, billing error',
  '- bug\n- billing\n- billing error, as in ',
])('%j has no whole list, and stays', (text) => {
  expect(withListsReversed(text, labels)).toBe(text);
});

test('typos only swap letters inside plain words', () => {
  const kept = ['https://example.com/path', '@someone', '#topic', 'AB12cd', 'NASA', 'cat', '12345', '😀'];
  const words = fc.array(fc.constantFrom(...kept, 'payment', 'Señora', 'working,', '(really)'), {
    maxLength: 40,
  });
  const property = fc.property(words, (before) => {
    const after = withTypos(before.join(' ')).split(' ');
    const changed = before.flatMap((word, i) => (word === after[i] ? [] : [[word, after[i]!] as const]));
    const plain = before.filter((word) => !kept.includes(word)).length;
    expect(changed.length).toBe(Math.min(plain, Math.ceil(before.length / 10)));
    for (const [word, typo] of changed) {
      expect(kept).not.toContain(word);
      expect([typo[0], typo.at(-1), [...typo].sort()]).toEqual([word[0], word.at(-1), [...word].sort()]);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
  expect(withTypos('To Lisbon', '{"city":"lisbon"}')).toBe('To Lisbon');
});
