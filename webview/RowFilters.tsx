import { useEffect, useRef, useState } from 'preact/hooks';
import { count } from '../src/core/format';
import { changeTitles } from '../src/core/runs/further';
import { columnName, predictedColumns, type Prediction } from '../src/core/tasks/single/confusion';
import { noLabels, noText, someText } from '../src/core/tasks/values';
import type { RowQuery, RunView } from '../src/core/views/resultsPage';
import { rowOrders, type Narrowing, type RowKind, type RowOrder } from '../src/core/views/rowList';
import { Dropdown, TextField } from './controls';
import { explanations } from './explanations';
import { ask, narrow } from './queries';

const kinds: [RowKind, string, string?][] = [
  ['all', 'All'],
  ['mistakes', 'Mistakes'],
  ['right', 'Right'],
  ['unparsed', 'Unparsed'],
  ['failed', 'Failed'],
  ['deferred', 'Deferred', explanations.deferred],
  ['suspect', 'Suspect labels', explanations.suspect],
  ['fixed', 'Fixed'],
  ['broke', 'Broke'],
  ['disagreed', 'Changed', 'Show the rows on which the two runs disagree, even if both are wrong'],
  ['corrected', 'Corrected', 'Show the rows whose gold label was corrected after the run'],
];

export function KindFilters({ run: { query, counts, saidMore } }: { run: RunView }) {
  const isShown = (kind: RowKind) => {
    if (['all', 'mistakes', 'right', query.kind].includes(kind)) return true;
    if (kind === 'fixed' || kind === 'broke') return counts.disagreed > 0;
    return counts[kind] > (kind === 'disagreed' ? counts.fixed + counts.broke : 0);
  };
  const isWordy = query.narrowing.saidMore === true;
  return (
    <div class="filters" role="group" aria-label="Filter rows">
      {kinds
        .filter(([kind]) => isShown(kind))
        .map(([kind, name, title]) => (
          <button
            key={kind}
            aria-pressed={query.kind === kind}
            title={title}
            onClick={() => ask(query, { kind, page: 0 })}
          >
            {name} <span class="amount">{count(counts[kind])}</span>
          </button>
        ))}
      {(saidMore > 0 || isWordy) && (
        <button
          class="narrows"
          aria-pressed={isWordy}
          title="Show only the rows whose reply has other text besides the label"
          onClick={() => narrow(query, { saidMore: !isWordy || undefined })}
        >
          Said more <span class="amount">{count(saidMore)}</span>
        </button>
      )}
    </div>
  );
}

const confidences: [string | undefined, string][] = [
  [undefined, 'Any confidence'],
  ['0.9,1', 'Above 90%'],
  ['0.7,0.9', '70 to 90%'],
  ['0.5,0.7', '50 to 70%'],
  ['0,0.5', 'Up to 50%'],
];

export function RowFilters({ run }: { run: RunView }) {
  const { query, hasConfidence, columns } = run;
  const { field, gold, predicted, missed, added, isWrong, before, confidence, word, slice, flippedBy } =
    query.narrowing;
  const figures = run.figures.fields?.find(({ name }) => name === field)?.figures ?? run.figures;
  const classes = figures.values
    ? [someText, noText]
    : [...figures.labels.map(({ name }) => name), ...(figures.labelErrors ? [noLabels] : [])];
  const golds = [[undefined, 'Any gold'] as const, ...classes.map((name) => [name, `Gold ${name}`] as const)];
  const given: [Prediction, string][] = figures.confusion.length
    ? predictedColumns(figures).map(({ predicted: one }) => [one, columnName(figures, one)])
    : classes.map((name) => [name, name]);
  const predictions = [
    [undefined, 'Any prediction'] as const,
    ...given.map(([one, name]) => [one, `Predicted ${name}`] as const),
  ];
  const band = confidence?.join();
  const bands = confidences.some(([value]) => value === band)
    ? confidences
    : [...confidences, [band, `Above ${Math.round(100 * confidence![0])}%`] as const];
  const orders = (Object.entries(rowOrders) as [RowOrder, string][]).filter(
    ([order]) => hasConfidence || !/sure/i.test(order),
  );
  const chips: [keyof Narrowing, string | undefined | false][] = [
    ['field', field !== undefined && `Field: ${field}`],
    ['gold', gold !== undefined && !classes.includes(gold) && `Gold ${gold}`],
    [
      'predicted',
      predicted !== undefined &&
        !given.some(([one]) => one === predicted) &&
        `Predicted ${columnName(figures, predicted)}`,
    ],
    ['missed', Boolean(missed?.length) && `Missing ${missed!.join(', ')}`],
    ['added', Boolean(added?.length) && `Extra ${added!.join(', ')}`],
    ['isWrong', isWrong !== undefined && (isWrong ? 'Wrong' : 'Right')],
    ['word', word && `Word: ${word}`],
    ['slice', slice && `${slice.by === 'length' ? 'Length' : columns[slice.by]!}: ${slice.name}`],
    ['flippedBy', flippedBy && `Flipped by: ${changeTitles[flippedBy]}`],
    ['before', before !== undefined && `Previously ${columnName(run.figures, before)}`],
  ];
  const isNarrowed = Object.values<unknown>({ ...query.narrowing }).some((value) => value !== undefined);
  return (
    <div class="narrowing" role="search">
      <Search query={query} />
      {classes.length > 0 && (
        <>
          <Dropdown
            label="Gold label"
            options={golds}
            value={gold}
            onChange={(value) => narrow(query, { gold: value })}
          />
          <Dropdown
            label="Predicted label"
            options={predictions}
            value={predicted}
            onChange={(value) => narrow(query, { predicted: value })}
          />
        </>
      )}
      {hasConfidence && (
        <Dropdown
          label="Confidence"
          options={bands}
          value={band}
          onChange={(value) =>
            narrow(query, { confidence: value?.split(',').map(Number) as Narrowing['confidence'] })
          }
        />
      )}
      <Dropdown
        label="Order"
        options={orders}
        value={query.order}
        onChange={(order) => ask(query, { order, page: 0 })}
      />
      {isNarrowed && (
        <div class="filters">
          {chips.map(
            ([key, text]) =>
              text && (
                <button
                  aria-pressed
                  title="Clear this filter"
                  onClick={() =>
                    key === 'field'
                      ? ask(query, { narrowing: {}, page: 0 })
                      : narrow(query, { [key]: undefined })
                  }
                >
                  <bdi>{text}</bdi> ✕
                </button>
              ),
          )}
          <button onClick={() => ask(query, { narrowing: {}, page: 0 })}>Clear filters</button>
        </div>
      )}
    </div>
  );
}

/** Keeps its own text, since the answer to one key can come after the next. */
function Search({ query }: { query: RowQuery }) {
  const { search = '' } = query.narrowing;
  const [text, setText] = useState(search);
  const awaited = useRef<string>();
  useEffect(() => {
    if (awaited.current === undefined) setText(search);
    else if (awaited.current === search) awaited.current = undefined;
  }, [query]);
  const type = (typed: string) => {
    setText((awaited.current = typed));
    narrow(query, { search: typed || undefined });
  };
  return <TextField label="Search rows" value={text} onInput={type} />;
}
