const anchors = new Map([
  ['\\A', '(?<![^])'],
  ['\\Z', '(?![^])'],
]);

/** `answer.pattern` as a regular expression. It takes Python's leading flags, named groups and anchors. Throws a SyntaxError. */
export function compilePattern(pattern: string): RegExp {
  const [prefix = '', flags = ''] = /^\(\?([ims]+)\)/.exec(pattern) ?? [];
  const source = pattern
    .slice(prefix.length)
    .replaceAll('(?P<', '(?<')
    .replace(/\\./gs, (escape) => anchors.get(escape) ?? escape);
  // Unicode mode forbids needless escapes such as \: and is needed only for these.
  return new RegExp(source, `dg${flags}${/\\[pPu]\{/.test(source) ? 'u' : ''}`);
}
