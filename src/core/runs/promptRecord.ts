/** A prompt, as a run stores it. */
export interface PromptRecord {
  file: string;
  name: string;
  text: string;
  /** Two prompts with one fingerprint ask the same of any row. */
  fingerprint: string;
  /** With the setting `template`, the file that the messages came from. */
  template?: { file: string; text: string };
}

/** Whether a prompt read the same, in its own file and in the application's. */
export function isSameText(first: PromptRecord, second: PromptRecord): boolean {
  return first.text === second.text && first.template?.text === second.template?.text;
}
