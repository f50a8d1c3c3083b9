import { mostGuessedLabels } from '../../src/core/data/columns';
import { baseName, count, percent } from '../../src/core/format';
import { cautionsAbout, describeAgreement, describeSize, isRare } from '../../src/core/inspection/describe';
import type { Inspection } from '../../src/core/inspection/inspect';
import type { DataPageState } from '../../src/core/inspection/page';
import { Button } from '../controls';
import { send } from '../host';
import { Problems, Progress } from '../Notices';
import { Repeats } from './Repeats';

export function DataPage({
  state: { title, inspections, problems, canChooseGold },
}: {
  state: DataPageState;
}) {
  return (
    <>
      <header>
        <h1>{title}</h1>
        <div class="actions">
          {inspections?.length === 1 && (
            <Button onClick={() => send({ kind: 'drawSample' })}>Draw Sample…</Button>
          )}
          <Button onClick={() => send({ kind: 'inspectAgain' })}>Read Again</Button>
        </div>
      </header>
      {!inspections && <Progress activity={{ title: 'Reading the data' }} />}
      <Problems problems={problems} />
      {inspections?.map((inspection, i) => (
        <article class="dataset">
          {!canChooseGold && <h2 class="file">{baseName(inspection.settings.file)}</h2>}
          <p>{describeSize(inspection)}.</p>
          <p class="quiet">Read as {inspection.reading.join(', ')}.</p>
          {cautionsAbout(inspection).map((caution) => (
            <p class="notice">{caution}</p>
          ))}
          {inspection.labels.length > 0 && <Distribution labels={inspection.labels} />}
          {inspection.agreement && (
            <section>
              <h2>Agreement between raters</h2>
              <p>{describeAgreement(inspection.agreement)}</p>
            </section>
          )}
          <Columns columns={inspection.columns} canChooseGold={canChooseGold} />
          <Repeats inspection={inspection} dataset={i} />
        </article>
      ))}
    </>
  );
}

function Distribution({ labels }: Pick<Inspection, 'labels'>) {
  const total = labels.reduce((sum, { rows }) => sum + rows, 0);
  const most = Math.max(1, ...labels.map(({ rows }) => rows));
  return (
    <section>
      <h2>Labels</h2>
      <div class="scrolls">
        <table class="bars" aria-label="Label distribution">
          {labels.map((label) => (
            <tr>
              <th scope="row" title={label.name}>
                <bdi>{label.name}</bdi>
              </th>
              <td class="track">
                <div style={{ width: `${(100 * label.rows) / most}%` }} />
              </td>
              <td>{count(label.rows)}</td>
              <td class="quiet">{percent(total ? label.rows / total : null)}</td>
              <td class="quiet">{isRare(label) && 'rare'}</td>
            </tr>
          ))}
        </table>
      </div>
    </section>
  );
}

function Columns({ columns, canChooseGold }: Pick<Inspection, 'columns'> & { canChooseGold: boolean }) {
  return (
    <section>
      <h2>Columns</h2>
      <div class="scrolls">
        <table class="columns" aria-label="Columns">
          <thead>
            <tr>
              <th scope="col">Name</th>
              <th scope="col">Role</th>
              <th scope="col" class="number">
                Distinct
              </th>
              <th scope="col" class="number">
                Blank
              </th>
              <th scope="col">First value</th>
            </tr>
          </thead>
          <tbody>
            {columns.map(({ name, role, distinct, blank, sample }) => (
              <tr>
                <th scope="row" title={name}>
                  {name || <span class="quiet">(no name)</span>}
                </th>
                <td>
                  {role ??
                    (canChooseGold && name && distinct > 1 && distinct <= mostGuessedLabels && (
                      <button
                        class="link"
                        aria-label={`Use ${name} as gold`}
                        onClick={() => send({ kind: 'chooseGold', column: name })}
                      >
                        use as gold
                      </button>
                    ))}
                </td>
                <td class="number">{count(distinct)}</td>
                <td class="number">{count(blank)}</td>
                <td class="sample" dir="auto" title={sample}>
                  {sample}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}
