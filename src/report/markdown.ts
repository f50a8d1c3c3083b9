import { isRightAligned, tableOfFacts, type Block, type ReportDocument, type Table } from './document';

/** On one line, with nothing that a renderer would take for markup, HTML, mathematics, an emoji or a link. */
function plain(text: string): string {
  return text
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .replace(/[\\`*[\]|~$#@{}]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|:(?=\S)|(?<=www)\./giu, '\\$&')
    .replace(/[&<>]/g, (mark) => `&${{ '&': 'amp', '<': 'lt' }[mark] ?? 'gt'};`);
}

/** A paragraph must also not begin like a list. */
const paragraph = (text: string) =>
  plain(text)
    .trim()
    .replace(/^(\d*)([-+=.)])/, '$1\\$2');

function tableOf(table: Table): string {
  const line = (cells: string[]) => `| ${cells.join(' | ')} |`;
  const rows = table.rows.map((cells, i) =>
    line(
      cells.map((cell) =>
        cell.trim() && table.strong?.includes(i) ? `**${plain(cell).trim()}**` : plain(cell),
      ),
    ),
  );
  const rule = table.header.map((_, i) => (isRightAligned(table, i) ? '--:' : '---'));
  return [`### ${plain(table.title)}\n`, line(table.header.map(plain)), line(rule), ...rows].join('\n');
}

function blockOf(block: Block): string {
  switch (block.kind) {
    case 'heading':
      return `## ${plain(block.text)}`;
    case 'paragraph':
      return paragraph(block.text);
    case 'caution':
      return `> ${paragraph(block.text)}`;
    case 'table':
      return tableOf(block);
    case 'matrix':
      return tableOf(block.table);
    case 'facts':
      return tableOf(tableOfFacts(block));
    case 'charts':
      return '';
    case 'code': {
      const longest = (block.text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 2);
      const fence = '`'.repeat(longest + 1);
      if (block.forPaper) return `### ${plain(block.title)}\n\n${fence}text\n${block.text}\n${fence}`;
      return block.text.trim() && `## ${block.title}\n\n${fence}text\n${block.text.trimEnd()}\n${fence}`;
    }
  }
}

export function toMarkdown({ title, blocks }: ReportDocument): string {
  return `${[`# ${plain(title)}`, ...blocks.map(blockOf)].filter(Boolean).join('\n\n')}\n`;
}
