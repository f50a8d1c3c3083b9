interface Props {
  names: string[];
  chosen: number;
  onChoose: (index: number) => void;
}

/** A button for each of a prompt's datasets. */
export function DatasetButtons({ names, chosen, onChoose }: Props) {
  return (
    <div class="filters" role="group" aria-label="Datasets">
      {names.map((name, index) => (
        <button aria-pressed={index === chosen} onClick={() => onChoose(index)}>
          {name}
        </button>
      ))}
    </div>
  );
}
