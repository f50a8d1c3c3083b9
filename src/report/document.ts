import type { BarChartProps } from '../charts/BarChart';
import type { LineChartProps } from '../charts/LineChart';
import type { Figures } from '../core/tasks/figures';

/** All strings are plain text, which each format must keep as such. */
export interface Table {
  kind: 'table';
  title: string;
  header: string[];
  /** An l or an r for each column. The last letter repeats. */
  alignment: string;
  rows: string[][];
  /** Indices of rows to set in bold. */
  strong?: number[];
  /** It quotes the dataset's rows, which a paper's tables leave out. */
  quotesRows?: boolean;
}

export const table = (title: string, header: string[], alignment: string, rows: string[][]): Table => ({
  kind: 'table',
  title,
  header,
  alignment,
  rows,
});

export type Block =
  | Table
  | { kind: 'heading' | 'paragraph' | 'caution'; text: string }
  /** Formats that cannot draw it take `table`. */
  | { kind: 'matrix'; figures: Figures; table: Table }
  | { kind: 'charts'; bars?: BarChartProps[]; lines?: LineChartProps[] }
  /** Names and values, which are never cut short. */
  | { kind: 'facts'; title: string; facts: [name: string, value: string][] }
  /** Unless it is `forPaper`, LaTeX leaves it out. */
  | { kind: 'code'; title: string; text: string; forPaper?: boolean };

export const paragraph = (text: string): Block => ({ kind: 'paragraph', text });
export const caution = (text: string): Block => ({ kind: 'caution', text });

export const tableOfFacts = ({ title, facts }: Block & { kind: 'facts' }): Table =>
  table(title, ['What', 'Value'], 'l', facts);

export interface ReportDocument {
  title: string;
  blocks: Block[];
}

export function isRightAligned({ alignment }: Pick<Table, 'alignment'>, column: number): boolean {
  return (alignment[column] ?? alignment.at(-1)) === 'r';
}
