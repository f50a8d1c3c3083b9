import { useState } from 'preact/hooks';
import { noText, someText } from '../src/core/tasks/values';
import type { Narrowing } from '../src/core/views/rowList';
import { fieldsTable, labelErrorsTable, valueOutcomes, valuesTable } from '../src/report/taskTables';
import { FigureTable } from './FigureTable';
import { LabelTable } from './LabelTable';
import { Matrix } from './Matrix';
import { showing, type BreakdownProps } from './queries';
import { Switch } from './Switch';

type Props = BreakdownProps & { thinLabels?: string; isFair: boolean };

const rowsOfOutcomes: Record<keyof typeof valueOutcomes, Narrowing> = {
  found: { gold: someText, isWrong: false },
  rightlyNone: { gold: noText, isWrong: false },
  other: { gold: someText, predicted: someText, isWrong: true },
  missed: { gold: someText, predicted: noText },
  invented: { gold: noText, predicted: someText },
};

/** The tables that a task has, each leading to its rows. Unless it `isFair`, the rows were chosen for being wrong. */
export function Breakdown(props: Props) {
  const { figures, query, field, isFair } = props;
  const { confusion, labels, labelErrors, values, fields } = figures;
  const link = (narrowing: Narrowing, text: string) => (
    <button class="link" {...showing(query, { field, ...narrowing })}>
      <bdi>{text}</bdi>
    </button>
  );
  const outcomes = Object.keys(valueOutcomes) as (keyof typeof valueOutcomes)[];
  return (
    <>
      <div class="side-by-side">
        {confusion.length > 0 && <Matrix {...props} />}
        {labels.length > 0 && isFair && <LabelTable {...props} />}
        {labelErrors && labelErrors.length > 0 && (
          <FigureTable
            table={labelErrorsTable(labelErrors)}
            link={(i, text) =>
              link({ missed: labelErrors[i]!.missed, added: labelErrors[i]!.added, isRead: true }, text)
            }
          />
        )}
        {values && (
          <FigureTable
            table={valuesTable(values)}
            link={(i, text) => link(rowsOfOutcomes[outcomes[i]!], text)}
          />
        )}
        {fields && (
          <FigureTable
            table={fieldsTable(fields)}
            link={(_, name) => link({ field: name, isWrong: true }, name)}
          />
        )}
      </div>
      {fields && <Fields {...props} />}
    </>
  );
}

function Fields({ figures, query, isFair }: Props) {
  const fields = figures.fields!;
  const [chosen, choose] = useState(0);
  const { name, figures: own } = fields[chosen]!;
  return (
    <section aria-label="One field">
      <div class="titled">
        <h2>Field</h2>
        <Switch
          label="Field"
          options={fields.map((field, i) => [i, field.name] as const)}
          value={chosen}
          onChange={choose}
        />
      </div>
      <Breakdown key={name} figures={own} query={query} field={name} isFair={isFair} />
    </section>
  );
}
