import { baseName, count } from '../../src/core/format';
import { mostGuessedLabels } from '../../src/core/gold/guessColumns';
import { cautionsAbout, describeAgreement, describeSize, hasGold } from '../../src/core/inspection/describe';
import type { Inspection } from '../../src/core/inspection/inspect';
import type { DataPageState } from '../../src/core/inspection/page';
import { Button } from '../controls';
import { send } from '../host';
import { Problems, Progress } from '../Notices';
import { Labels } from './Labels';
import { Repeats } from './Repeats';

export function DataPage({
  state: { title, inspections, problems, canChooseGold, isReading },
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
      {inspections?.map((inspection, dataset) => {
        const source = { dataset, file: inspection.settings.file };
        return (
          <article class="dataset" aria-busy={isReading}>
            {!canChooseGold && <h2 class="file">{baseName(source.file)}</h2>}
            <p>{describeSize(inspection)}.</p>
            <p class="quiet">Read as {inspection.reading.join(', ')}.</p>
            {cautionsAbout(inspection).map((caution) => (
              <p class="notice">{caution}</p>
            ))}
            {hasGold(inspection) && <Labels inspection={inspection} source={source} />}
            {inspection.agreement && (
              <section>
                <h2>Agreement between raters</h2>
                <p>{describeAgreement(inspection.agreement)}</p>
              </section>
            )}
            <Columns columns={inspection.columns} canChooseGold={canChooseGold} />
            <Repeats inspection={inspection} source={source} />
          </article>
        );
      })}
    </>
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
            {columns.map(({ name, role, distinct, blank, firstValue }) => (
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
                <td class="first-value" dir="auto" title={firstValue}>
                  {firstValue}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}
