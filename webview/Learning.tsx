import { learningChart } from '../src/charts/charts';
import { LineChart } from '../src/charts/LineChart';
import type { LearningView } from '../src/core/runs/learning';

/** What the readout learned from, and whether more labels or a cheaper model would do. */
export function Learning({ learning }: { learning: LearningView }) {
  return (
    <section class="learning" aria-label="What was learned">
      <div>
        <h2>What was learned</h2>
        {[learning.summary, ...learning.advice].map((text) => (
          <p>{text}</p>
        ))}
      </div>
      {learning.curve.length > 1 && <LineChart {...learningChart(learning)} />}
    </section>
  );
}
