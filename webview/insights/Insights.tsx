import type { RunView, Topic } from '../../src/core/views/resultsPage';
import { ask } from '../queries';
import { Averages } from './Averages';
import { Confidence } from './Confidence';
import { Pairs } from './Pairs';
import { Slices } from './Slices';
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
    ['averages', 'More figures'],
  ];
  const applies: Partial<Record<Topic, boolean>> = {
    pairs: figures.confusion.length > 0,
    confidence: hasConfidence,
    thresholds: run.labelsWithCurves.length > 0,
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
      {query.topic && (
        <div class="insight">
          {query.topic === 'pairs' && <Pairs figures={figures} query={query} />}
          {query.topic === 'averages' && <Averages figures={figures} positive={run.positive} />}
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
