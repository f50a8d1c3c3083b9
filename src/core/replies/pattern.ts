/** `answer.pattern` as a regular expression. It takes Python's leading flags and named groups. Throws a SyntaxError. */
export function compilePattern(pattern: string): RegExp {
  const [prefix = '', flags = ''] = /^\(\?([ims]+)\)/.exec(pattern) ?? [];
  const source = pattern.slice(prefix.length).replaceAll('(?P<', '(?<');
  // Unicode mode forbids needless escapes such as \: and is needed only for these.
  return new RegExp(source, `dg${flags}${/\\[pPu]\{/.test(source) ? 'u' : ''}`);
}
