import path from 'node:path';
import { quote, quoteAll } from '../../core/names';
import { CheckpointError } from '../../engine/checkpointError';

// A large model comes in several files.
const partNumber = /-\d{5}(-of-\d{5}\.gguf)$/i;
const stemOf = (name: string) =>
  path.posix
    .basename(name)
    .replace(partNumber, '')
    .replace(/\.gguf$/i, '');

/** Each model's first file. An `mmproj` is the part of a model that sees images. */
export function ggufModelsAmong(names: readonly string[]): string[] {
  return names.filter((name) => /\.gguf$/i.test(name) && !/mmproj/i.test(name) && firstPartOf(name) === name);
}

function firstPartOf(name: string): string {
  return name.replace(partNumber, '-00001$1');
}

/** All files of the model that `name` is a part of, the first one first. */
export function partsOf(name: string, names: readonly string[]): string[] {
  return names.filter((other) => firstPartOf(other) === firstPartOf(name)).sort();
}

function named(tag: string, models: string[]): string[] {
  const wanted = stemOf(tag).toLowerCase();
  const whole = models.filter((name) => stemOf(name).toLowerCase() === wanted);
  return whole.length
    ? whole
    : models.filter((name) =>
        ['-', '.'].some((mark) =>
          stemOf(name)
            .toLowerCase()
            .endsWith(mark + wanted),
        ),
      );
}

/** The shortest ending of a model's name that names it alone, such as Q4_K_M. */
export function tagOf(model: string, names: readonly string[]): string {
  const stem = stemOf(model);
  const endings = [...stem.matchAll(/[-.]/g)].map(({ index }) => stem.slice(index + 1)).reverse();
  return endings.find((ending) => named(ending, ggufModelsAmong(names)).join() === model) ?? stem;
}

/** The files of the model whose name ends in `tag`. Without a tag, there must be only one. */
export function chooseGguf(names: readonly string[], tag: string | undefined, id: string): string[] {
  const models = ggufModelsAmong(names);
  const [first, second] = tag === undefined ? models : named(tag, models);
  if (first && !second) return partsOf(first, names);
  if (models.length === 0)
    throw new CheckpointError(`It has no GGUF file. Remove ${quote(`:${tag ?? ''}`)} from its name.`);
  const tags = models.map((model) => tagOf(model, names));
  const fault = first
    ? 'It has several GGUF files that could be meant'
    : `None of its GGUF files ends in ${quote(tag!)}`;
  throw new CheckpointError(`${fault}. Name one of ${quoteAll(tags)}, as in "model: ${id}:${tags[0]!}".`);
}
