import type { ChatMessage } from './chatFormat';

// Ordinary text of several kinds, for measuring activations and for checking a device. Changing it changes results.

export const fixedTexts = [
  'My 12 prints never came, and the app shows "Error 502". Who do I ask?',
  'Rivers carry sediment to the sea, where pressure slowly turns it into rock.',
  'lol that film was SO bad, i hated every minute of it!! @cinema #fail',
  'The council voted on Tuesday to raise its budget by 3.5% (about $2 million).',
  "She said he'd be home by nine, but nobody really believed her.",
  'Das Wetter ist schön. ¿Dónde está la estación? total = sum(x[i] for i in ids)',
];

const fixedReplies = ['Support', 'science', 'No. The writer disliked it, so it is negative.', '2', 'TRUE'];

/** Without a system turn, which some templates refuse. */
export const fixedConversation: ChatMessage[] = fixedTexts.flatMap((text, i) => [
  { role: 'user', content: i === 0 ? `Sort each message, and answer briefly.\n\n${text}` : text },
  ...fixedReplies.slice(i, i + 1).map((content) => ({ role: 'assistant', content })),
]);
