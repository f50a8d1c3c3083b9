import type { LabelWords, WordCount } from '../../src/core/analysis/words';
import { count } from '../../src/core/format';
import type { RowQuery } from '../../src/core/views/resultsPage';
import { Explained } from '../Explained';
import { explanations } from '../explanations';
import { Progress } from '../Notices';
import { showing } from '../queries';

export function Words({ labels, query }: { labels: LabelWords[] | undefined; query: RowQuery }) {
  if (!labels) return <Progress activity={{ title: 'Counting words' }} />;
  if (labels.length === 0) return <p class="quiet">No mistakes.</p>;
  return (
    <div class="scrolls">
      {labels.map((one) => (
        <div class="words" role="group" aria-label={`Words of ${one.label}`}>
          <h3>
            <bdi>{one.label}</bdi>{' '}
            <span class="quiet">
              {count(one.mistakes, 'mistake')}, {count(one.right)} right
            </span>
          </h3>
          <div>
            <Explained class="quiet" explanation={explanations.frequentWords}>
              Most frequent in its mistakes
            </Explained>
            <WordList
              words={one.frequent}
              of={one}
              query={query}
              countOf={({ mistakes }) => count(mistakes)}
            />
          </div>
          <div>
            <Explained class="quiet" explanation={explanations.overRepresented}>
              Over-represented: mistakes / right
            </Explained>
            <WordList
              words={one.overRepresented}
              of={one}
              query={query}
              countOf={({ mistakes, right }) => `${count(mistakes)} / ${count(right)}`}
            />
          </div>
        </div>
      ))}
    </div>
  );
}

function WordList({
  words,
  of,
  query,
  countOf,
}: {
  words: WordCount[];
  of: LabelWords;
  query: RowQuery;
  countOf: (word: WordCount) => string;
}) {
  if (words.length === 0)
    return (
      <p class="quiet">
        {of.right
          ? 'No word stands out.'
          : 'No row of this label is right, so there is nothing to compare with.'}
      </p>
    );
  return (
    <div class="filters">
      {words.map((one) => (
        <button
          title={`In ${count(one.mistakes)} of ${count(of.mistakes, 'mistake')}, and ${count(one.right)} of ${count(of.right)} right rows`}
          {...showing(query, { gold: of.label, word: one.word }, 'mistakes')}
        >
          <bdi>{one.word}</bdi> <span class="amount">{countOf(one)}</span>
        </button>
      ))}
    </div>
  );
}
