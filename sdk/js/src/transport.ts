const RETRIES = 3;
/** A browser refuses a larger body in a request that may outlive its page. This is in characters, of up to three bytes. */
const KEEPALIVE_LIMIT = 20_000;

/** A refusal with its HTTP status, or with the status 0 a failure to get any reply. */
export class UsherError extends Error {
  override name = "UsherError";

  constructor(
    message: string,
    readonly status = 0,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export interface Call {
  method: string;
  url: string;
  key: string;
  body?: string;
  /** Milliseconds, for all attempts together. */
  timeout: number;
  keepalive?: boolean;
}

/** Returns the reply's body. It repeats the request while the server is busy, which is safe, since events have ids and other writes replace. */
export async function send(call: Call): Promise<string> {
  const deadline = performance.now() + call.timeout;
  const signal = AbortSignal.timeout(call.timeout);
  for (let attempt = 0; ; attempt++) {
    const [response, text] = await exchange(call, signal);
    if (response.ok) return text;
    const wait = (Number(response.headers.get("Retry-After")) * 1000 || 100 * 2 ** attempt) * (1 + Math.random() / 4);
    if (![429, 503].includes(response.status) || attempt === RETRIES || performance.now() + wait > deadline) {
      throw new UsherError(`Usher answered ${response.status}: ${detailOf(text) ?? response.statusText}`, response.status);
    }
    await new Promise((resolve) => setTimeout(resolve, wait));
  }
}

async function exchange({ method, url, key, body, timeout, keepalive }: Call, signal: AbortSignal): Promise<[Response, string]> {
  try {
    const response = await fetch(url, {
      method,
      body,
      signal,
      headers: { Authorization: "Bearer " + key, "Content-Type": "application/json" },
      credentials: "omit",
      redirect: "manual",
      keepalive: keepalive && (body?.length ?? 0) < KEEPALIVE_LIMIT,
    });
    return [response, await response.text()];
  } catch (cause) {
    throw new UsherError(signal.aborted ? `Usher did not answer within ${timeout} ms` : "Usher could not be reached", 0, { cause });
  }
}

function detailOf(problem: string): string | undefined {
  try {
    return JSON.parse(problem).detail;
  } catch {
    return undefined; // a proxy's error page says no more than its status
  }
}

export function decode<T>(reply: string): T {
  try {
    return JSON.parse(reply);
  } catch (cause) {
    throw new UsherError("the reply is not JSON; is this Usher's address?", 0, { cause });
  }
}
