import type { DiagnosticDetail } from '../diagnostics';
import type { DatasetSettings } from '../settings/datasetSchema';

/** For a dataset that could be read with this setting, or with another value of it. Where several could help, the likeliest. */
export function needsDataSetting(key: keyof DatasetSettings): DiagnosticDetail {
  return { code: 'needsSetting', setting: `data.${key}` };
}

/** The key under `data` that is likeliest to mend a fault, if there is one. */
export function neededDataSetting(detail: DiagnosticDetail | undefined): string | undefined {
  const path =
    detail?.code === 'unsettled'
      ? detail.choices[0]?.setting
      : detail && 'setting' in detail
        ? detail.setting?.split('.')
        : undefined;
  return path?.[0] === 'data' ? path[1] : undefined;
}
