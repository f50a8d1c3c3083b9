import { isRightAligned, type Block, type ReportDocument, type Table } from './document';

const commands = new Map(
  Object.entries({
    '\\': '\\textbackslash{}',
    '~': '\\textasciitilde{}',
    '^': '\\textasciicircum{}',
    '<': '\\textless{}',
    '>': '\\textgreater{}',
    '|': '\\textbar{}',
    '"': "''",
    '−': '$-$',
    '–': '--',
    '…': '\\dots{}',
    // After a row's end, these would be read as its options.
    '[': '{[}',
    ']': '{]}',
    '*': '{*}',
  }),
);
// Longer tables run over pages. Shorter ones are floats, as papers have them.
const mostFloatRows = 40;
const longestCell = 60;

function plain(text: string): string {
  return text
    .replace(/[\s\p{Cc}\p{Cs}]+/gu, ' ')
    .replace(
      /[#$%&_{}]|[\\~^<>|"−–…[\]*]|-(?=-)/g,
      (mark) => commands.get(mark) ?? (mark === '-' ? '-{}' : `\\${mark}`),
    );
}

function tableOf(table: Table, subject: string): string {
  const cut = (cell: string) =>
    [...cell].length > longestCell ? `${[...cell].slice(0, longestCell - 1).join('')}…` : cell;
  const line = (cells: string[], isStrong = false) =>
    `${cells.map((cell) => (isStrong ? `\\textbf{${plain(cut(cell))}}` : plain(cut(cell)))).join(' & ')} \\\\`;
  const columns = table.header.map((_, i) => (isRightAligned(table, i) ? 'r' : 'l')).join('');
  const caption = `\\caption{${plain(subject ? `${table.title}: ${subject}` : table.title)}}`;
  const head = ['\\toprule', line(table.header), '\\midrule'];
  const body = [...table.rows.map((cells, i) => line(cells, table.strong?.includes(i))), '\\bottomrule'];
  const lines =
    table.rows.length > mostFloatRows
      ? [
          `\\begin{longtable}{${columns}}`,
          `${caption} \\\\`,
          ...head,
          '\\endhead',
          ...body,
          '\\end{longtable}',
        ]
      : [
          ...['\\begin{table}[!ht]', '\\centering', caption, '\\smallskip'],
          '\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%',
          ...[`\\begin{tabular}{${columns}}`, ...head, ...body, '\\end{tabular}}', '\\end{table}'],
        ];
  return lines.join('\n');
}

/** A long word, such as a hash, may break. */
const breakable = (text: string) =>
  text
    .split(/(?<=(?:^|\s)(?:\S{32}){1,100})(?=\S)/u)
    .map(plain)
    .join('\\allowbreak{}');

function factsOf({ title, facts }: Block & { kind: 'facts' }): string {
  const items = facts.map(([name, value]) => `\\item[{${plain(name)}}] ${breakable(value)}`);
  return [
    `\\subsection*{${plain(title)}}`,
    '\\begin{description}\\raggedright',
    ...items,
    '\\end{description}',
  ].join('\n');
}

/** With its own line breaks and spaces. A verbatim environment could be ended by the text itself. */
function codeOf({ title, text }: Block & { kind: 'code' }): string {
  const wordOf = (word: string) => word.split('"').map(breakable).join('\\char34{}');
  const lines = text
    .split('\n')
    .map((line) => `\\noindent\\mbox{}${line.split(/[ \t]/).map(wordOf).join('\\ ')}\\par`);
  return [`\\subsection*{${plain(title)}}`, '{\\ttfamily\\small\\raggedright', ...lines, '}'].join('\n');
}

/** The tables of figures, in a document that compiles as it is. Each can be copied into a paper. */
export function toLatex({ title, blocks }: ReportDocument): string {
  let subject = '';
  const blockOf = (block: Block): string => {
    if (block.kind === 'heading')
      return ((subject = block.text), `\\clearpage\n\\section*{${plain(block.text)}}`);
    if (block.kind === 'paragraph' || block.kind === 'caution')
      return `\\noindent ${plain(block.text)}\\par\\medskip`;
    if (block.kind === 'facts') return factsOf(block);
    if (block.kind === 'code') return block.forPaper ? codeOf(block) : '';
    const table = block.kind === 'matrix' ? block.table : block;
    return table.kind === 'table' && !table.quotesRows && table.rows.length ? tableOf(table, subject) : '';
  };
  const body = [`\\section*{${plain(title)}}`, ...blocks.map(blockOf)].filter(Boolean).join('\n\n');
  // pdfLaTeX's default fonts stop at a character that they lack. XeLaTeX and LuaLaTeX take any.
  const unknown = [...new Set(body.match(/[^\0-\x7FÀ-ÏÑ-Ýß-ïñ-ýÿĞğİıŁłŒœŞşŠšŽžČč]/gu))].map((character) => {
    const code = character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, '0');
    return `\\DeclareUnicodeCharacter{${code}}{{[U+${code}]}}`;
  });
  return [
    '\\documentclass{article}',
    '\\usepackage[margin=25mm]{geometry}',
    '\\usepackage{graphicx,longtable}',
    '\\IfFileExists{booktabs.sty}{\\usepackage{booktabs}}{\\let\\toprule\\hline\\let\\midrule\\hline\\let\\bottomrule\\hline}',
    ...(unknown.length ? ['\\ifdefined\\DeclareUnicodeCharacter', ...unknown, '\\fi'] : []),
    `\\begin{document}\n\n${body}\n\n\\end{document}\n`,
  ].join('\n');
}
