export interface ThinkingTags {
  opening: string;
  closing: string;
}

const knownTags: ThinkingTags[] = [
  ...['think', 'thinking', 'thought', 'reasoning'].map((name) => ({
    opening: `<${name}>`,
    closing: `</${name}>`,
  })),
  { opening: '[THINK]', closing: '[/THINK]' },
];

/** The tags that a template writes, or looks for in earlier replies. */
export function thinkingTagsIn(template: string): ThinkingTags | undefined {
  return knownTags.find(({ opening, closing }) => template.includes(opening) || template.includes(closing));
}

/** Whether a prompt leaves the model inside its thinking, just after it, or neither. */
export function thinkingAtEnd(prompt: string): 'open' | 'closed' | 'none' {
  const text = prompt.trimEnd();
  if (knownTags.some(({ opening }) => text.endsWith(opening))) return 'open';
  return knownTags.some(({ closing }) => text.endsWith(closing)) ? 'closed' : 'none';
}

/** The opening tag that a prompt ends in, with the white space after it. It is empty for any other prompt. */
export function openingTagAtEnd(prompt: string): string {
  const tags = tagsOpenAtEnd(prompt);
  return tags ? prompt.slice(prompt.lastIndexOf(tags.opening)) : '';
}

/** Ends thinking that a prompt has opened, in the form that reasoning models write when they have nothing to think. */
export function closeThinking(prompt: string): string {
  const tags = tagsOpenAtEnd(prompt);
  return tags ? `${prompt.trimEnd()}\n\n${tags.closing}\n\n` : prompt;
}

function tagsOpenAtEnd(prompt: string): ThinkingTags | undefined {
  return knownTags.find(({ opening }) => prompt.trimEnd().endsWith(opening));
}
