// How a template names a column.

const reserved = /^(labels|rows?|examples|loop|not|and|or|in|if|else|[Tt]rue|[Ff]alse|[Nn]one)$/;

export const namePattern = /[\p{L}_][\p{L}\p{N}\p{M}_]*/u;

export function isName(text: string): boolean {
  return namePattern.exec(text)?.[0] === text;
}

/** As in `.text` or `["Odd Name"]`. */
export function fieldText(column: string): string {
  return isName(column) ? `.${column}` : `[${JSON.stringify(column)}]`;
}

/** As in `text` or `row["Odd Name"]`. */
export function variableText(column: string): string {
  return isName(column) && !reserved.test(column) ? column : `row[${JSON.stringify(column)}]`;
}
