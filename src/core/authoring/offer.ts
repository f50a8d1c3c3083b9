interface TextFix {
  title: string;
  /** The file's whole new text. */
  text: string;
  /** It is so surely what was meant that the editor may apply it without showing the others. */
  isPreferred?: boolean;
}

export type Fix = TextFix | { title: string; asks: 'data' | 'model' | 'gold'; isPreferred?: boolean };

/** Of columns or labels, in a menu of fixes. */
export const mostChoices = 8;

/** A fix, or none where there is no edit to make. */
export function offer(title: string, text: string | undefined | false, isPreferred = false): TextFix[] {
  return text ? [{ title, text, isPreferred }] : [];
}
