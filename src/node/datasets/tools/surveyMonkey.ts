import { squeezed, type HeaderTool } from './headerTool';

/** Under each question stands the kind of its answer. A question with several columns names only the first. */
export const surveyMonkey: HeaderTool = {
  name: 'SurveyMonkey',
  inspect(names, [kinds]) {
    if (!kinds) return undefined;
    const respondent = names.findIndex((name) => squeezed(name) === 'respondentid');
    const hasNoRespondent = respondent >= 0 && !kinds[respondent]?.trim();
    const hasKinds = kinds.some((cell) => /^(Open-Ended Response|Response)$/.test(cell.trim()));
    const hasCollector = names.some((name) => squeezed(name) === 'collectorid');
    const isOpenEnded = kinds.some((cell) => cell.trim() === 'Open-Ended Response');
    if (!isOpenEnded && !(hasNoRespondent && (hasKinds || hasCollector))) return undefined;
    const named = (name: string, i: number) =>
      name || !kinds[i]?.trim() ? name : `${names.slice(0, i).findLast(Boolean) ?? ''}: ${kinds[i].trim()}`;
    return { extraRows: 1, names: names.map(named) };
  },
};
