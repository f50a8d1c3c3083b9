import { evidenceOf } from '../core/analysis/evidence';
import { describeDifference, describeVerdict, notesOn } from '../core/comparison/describe';
import type { NoWorseCheck } from '../core/comparison/noWorse';
import { hasLines } from '../core/data/table';
import { textOf } from '../core/data/text';
import { count } from '../core/format';
import { describeModel } from '../core/predictors/kinds/predictorFor';
import { describeHeadline } from '../core/runs/describe';
import type { Run } from '../core/runs/run';
import { summarize } from '../core/runs/summary';
import { columnName, predictionOf } from '../core/tasks/single/confusion';
import { shownValue } from '../core/tasks/values';
import { shorten } from './columns';
import { caution, paragraph, table, type Block, type ReportDocument } from './document';
import { sectionsOf } from './evidenceTables';

const shownRows = 50;
const longestText = 200;

interface Gated {
  runs: Run[];
  checks: NoWorseCheck[];
  /** The name of the file of saved outcomes. */
  saved: string;
  /** Why other gates were missed. */
  missed: string[];
  by?: string[];
}

/** For a pull request: whether the prompt passes, and the rows that broke. */
export function gateSummary({ runs, checks, saved, missed, by }: Gated): ReportDocument {
  const hasPassed = missed.length === 0 && checks.every(({ fault }) => fault === undefined);
  return {
    title: `${runs[0]!.header.prompt.name}: ${hasPassed ? 'passed' : 'failed'}`,
    blocks: [
      ...missed.map(caution),
      ...checks.flatMap((check): Block[] => {
        const run = runs.find(({ header }) => header === check.run?.header);
        return [
          { kind: 'heading', text: `${check.dataset}, against ${saved}` },
          ...(check.fault ? [caution(check.fault)] : []),
          ...(run ? [...outcomeOf(check, run), ...evidenceIn(run, by)] : []),
        ];
      }),
    ],
  };
}

function outcomeOf({ comparison, broke, savedModel }: NoWorseCheck, run: Run): Block[] {
  const { header } = run;
  const model = describeModel(header.model);
  const about = paragraph(
    `${model}: ${describeHeadline(run)}.${savedModel && savedModel !== model ? ` The saved outcomes are from ${savedModel}.` : ''}`,
  );
  if (!comparison) return [about];
  const changes = comparison.disagreed
    ? [
        `It fixed ${count(comparison.fixed, 'row')} and broke ${count(comparison.broke)}.`,
        ...notesOn(comparison),
      ]
    : [];
  const rows = broke
    .toSorted((a, b) => a.row.index - b.row.index)
    .slice(0, shownRows)
    .map((now) => [
      String(now.row.line),
      shownValue(header.task, now.gold),
      columnName(header, predictionOf(now)),
      shorten(textOf(now.row, header.textColumns), longestText),
    ]);
  const title = `Rows that broke (${rows.length < broke.length ? `${rows.length} of ` : ''}${count(broke.length)})`;
  return [
    paragraph([`${describeVerdict(comparison)}.`, describeDifference(comparison), ...changes].join(' ')),
    about,
    ...(rows.length
      ? [
          table(
            title,
            [hasLines(header.settings.data.file) ? 'Line' : 'Row', 'Gold', 'Now predicted', 'Text'],
            'rl',
            rows,
          ),
        ]
      : []),
  ];
}

/** Only what flags asked for. */
function evidenceIn(run: Run, by: string[] | undefined): Block[] {
  const summary = summarize(run);
  const evidence = { ...evidenceOf(run, summary, by), raters: undefined };
  return sectionsOf(evidence, summary.figures.metric).flatMap(({ table: own, notes }) => [
    own,
    paragraph(notes.join(' ')),
  ]);
}
