import type { Message } from '../../core/template/messages';
import type { ServerError } from './errorBody';

const filterCodes = new Set([
  // Azure and OpenAI
  'content_filter',
  'contentfilter',
  'contentfiltered',
  'content_policy_violation',
  'responsibleaipolicyviolation',
  'moderation_blocked',
  // Alibaba
  'data_inspection_failed',
  'datainspectionfailed',
  // Gemini
  'prohibited_content',
]);

// For makers whose code is the same as for any bad request, and for gateways that pass on only the message.
const filterPhrases = [
  'content management policy',
  'flagged as potentially violating',
  'content filtering policy',
  'content exists risk',
  'content violates usage guidelines',
  'may contain inappropriate content',
  'contentpolicyviolationerror',
];

/** A phrase that the prompt holds too shows nothing, since the error may be quoting the row. */
export function isFromContentFilter({ codes, message }: ServerError, messages: Message[]): boolean {
  const holds = (text: string, phrase: string) => text.toLowerCase().includes(phrase);
  return (
    codes.some((code) => filterCodes.has(code)) ||
    filterPhrases.some(
      (phrase) => holds(message, phrase) && !messages.some(({ content }) => holds(content, phrase)),
    )
  );
}

export function isFilteredFinish(reason: string | null | undefined): boolean {
  return /^(content_filter|safety|sensitive|refusal|prohibited_content|blocklist)/i.test(reason ?? '');
}
