/** An error as a server described it, whatever shape its body had. */
export interface ServerError {
  message: string;
  /** Its codes and types, and those of errors inside it, in lower case. */
  codes: string[];
  /** The request's field that it blames, if it says so apart from its message. */
  field?: string;
}

const deepestNesting = 8;
const nestedKeys = ['error', 'errors', 'detail', 'innererror', 'inner_error', 'message', 'msg'];

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Only known keys are read, since others, such as FastAPI's `input`, repeat the request. */
export function errorIn(body: unknown): ServerError {
  const [messages, codes, fields] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const visit = (value: unknown, depth: number): void => {
    if (depth > deepestNesting) return;
    if (typeof value === 'string' && value.trim()) messages.add(value.trim());
    if (Array.isArray(value)) for (const item of value) visit(item, depth + 1);
    if (!isRecord(value)) return;
    for (const code of [value.code, value.status, value.type])
      if (typeof code === 'string' || typeof code === 'number') codes.add(String(code).toLowerCase());
    if (typeof value.param === 'string') fields.add(value.param);
    if (Array.isArray(value.loc) && typeof value.msg === 'string') {
      messages.add(`${value.loc.join('.')}: ${value.msg}`);
      return;
    }
    // OpenRouter passes on its provider's own error, and marks moderation, under `metadata`.
    const metadata = isRecord(value.metadata) ? value.metadata : {};
    if ('flagged_input' in metadata) codes.add('content_filter');
    for (const inner of [...nestedKeys.map((key) => value[key]), jsonOrText(metadata.raw)])
      visit(inner, depth + 1);
  };
  visit(body, 0);
  return { message: [...messages].join(' '), codes: [...codes], field: [...fields][0] };
}

export function jsonOrText(text: unknown): unknown {
  try {
    return typeof text === 'string' ? JSON.parse(text) : text;
  } catch {
    return text;
  }
}

/** A gateway that has sent its 200 already can only put an error in the body. Undefined if there is none. */
export function errorInSuccess(body: unknown): (ServerError & { status: number }) | undefined {
  if (typeof body !== 'object' || body === null) return undefined;
  const choices = isRecord(body) ? body.choices : undefined;
  const error = errorIn(
    Array.isArray(choices) ? [body, choices[0]].map((part: unknown) => isRecord(part) && part.error) : body,
  );
  const isOnlyCode = !choices && isRecord(body) && isRecord(body.error) && error.codes.length > 0;
  if (!error.message && !isOnlyCode) return undefined;
  return { ...error, status: statusMeantBy(error.codes) };
}

const statusesOfCodes: [RegExp, number][] = [
  [/rate_limit|resource_exhausted/, 429],
  [/invalid_api_key|authentication/, 401],
  [/model_not_found/, 404],
  [/invalid_request|invalid_argument/, 400],
];

function statusMeantBy(codes: string[]): number {
  const given = codes.find((code) => /^[45]\d\d$/.test(code));
  return given ? Number(given) : (statusesOfCodes.find(([name]) => name.test(codes.join()))?.[1] ?? 500);
}
