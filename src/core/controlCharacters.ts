// What would move a terminal's cursor, recolour it or reorder its text. Tabs and line ends are text.
const controls = /[^\P{Cc}\n\t\r]|\r(?!\n)|[\u202A-\u202E\u2066-\u2069]/gu;

/** `escape` gets each one's code, as four hexadecimal digits. */
export function replaceControls(text: string, escape: (code: string) => string): string {
  return text.replace(controls, (character) => escape(character.charCodeAt(0).toString(16).padStart(4, '0')));
}

/** For JSON, and for YAML in double quotes. The value stays the same. */
export function withUnicodeEscapes(text: string): string {
  return replaceControls(text, (code) => `\\u${code}`);
}
