import type { RunView, Topic } from '../../src/core/views/resultsPage';
import { ask } from '../queries';
import { Averages } from './Averages';
import { Confidence } from './Confidence';
import { Pairs } from './Pairs';
import { Raters } from './Raters';
import { Slices } from './Slices';
import { StabilityOffer } from './Stability';
import { Thresholds } from './Thresholds';
import { Words } from './Words';

/** One way of looking at the mistakes at a time, and none until one is chosen. */
export function Insights({ run }: { run: RunView }) {
  const { query, insight, figures, hasConfidence } = run;
  const topics: [Topic, string][] = [
    ['pairs', 'Confused pairs'],
    ['words', 'Words'],
    ['slices', 'Slices'],
    ['confidence', run.isVote ? 'Agreement' : 'Confidence'],
    ['thresholds', 'Thresholds'],
    ['raters', 'Raters'],
    ['stability', 'Stability'],
    ['averages', 'More figures'],
  ];
  const applies: Partial<Record<Topic, boolean>> = {
    pairs: figures.confusion.length > 0,
    confidence: hasConfidence,
    thresholds: run.labelsWithCurves.length > 0,
    raters: run.hasRaters,
    // A check's result is shown above.
    stability: run.canAskAgain && !run.stability,
    averages: figures.labels.length > 0,
  };
  return (
    <section class="insights" aria-label="Where it fails">
      <div class="topics">
        {topics
          .filter(([topic]) => applies[topic] ?? true)
          .map(([topic, name]) => (
            <button
              aria-expanded={topic === query.topic}
              onClick={() => ask(query, { topic: topic === query.topic ? undefined : topic })}
            >
              {name}
            </button>
          ))}
      </div>
      {query.topic && (applies[query.topic] ?? true) && (
        <div class="insight">
          {query.topic === 'pairs' && <Pairs figures={figures} query={query} />}
          {query.topic === 'averages' && <Averages figures={figures} positive={run.positive} />}
          {query.topic === 'stability' && <StabilityOffer />}
          {insight?.topic === 'raters' && insight.report && <Raters report={insight.report} />}
          {insight?.topic === 'words' && <Words labels={insight.labels} query={query} />}
          {insight?.topic === 'slices' && <Slices slices={insight.slices} run={run} />}
          {insight?.topic === 'confidence' && insight.report && (
            <Confidence report={insight.report} run={run} />
          )}
          {insight?.topic === 'thresholds' && (
            <Thresholds label={insight.label} curve={insight.curve} run={run} />
          )}
        </div>
      )}
    </section>
  );
}
