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
