import { UsherError } from "./transport.js";

const CAPACITY = 10_000;
/** Milliseconds, for a batch to gather. */
const LINGER = 50;
/** Milliseconds, after a failure. */
const PAUSE = 2000;

/** Events, as JSON, that wait to be sent in the background. */
export class Outbox {
  #events: string[] = [];
  #dropped = 0;
  #timer?: ReturnType<typeof setTimeout>;
  #sending: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly batchSize: number,
    private readonly send: (events: string[]) => Promise<unknown>,
    private readonly report: (error: UsherError) => void,
  ) {}

  add(event: string) {
    if (this.#events.length < CAPACITY) this.#events.push(event);
    else this.#dropped++;
    this.#timer ??= setTimeout(() => this.#run(), LINGER);
  }

  /** Sends what waits, once any sending that is under way has ended, and says whether that succeeded. */
  flush(): Promise<boolean> {
    const turn = this.#sending.then(() => this.#drain());
    this.#sending = turn.catch(() => {});
    return turn;
  }

  async #run() {
    const sent = await this.flush().catch(() => false); // onError may throw, and nobody could catch that
    this.#timer = this.#events.length ? setTimeout(() => this.#run(), sent ? LINGER : PAUSE) : undefined;
    // While Usher is down, the next try must not keep Node from exiting.
    if (!sent) (this.#timer as { unref?(): void } | undefined)?.unref?.();
  }

  async #drain() {
    const failures: UsherError[] = [];
    if (this.#dropped) failures.push(new UsherError(`${this.#dropped} events were dropped, because ${CAPACITY} were waiting`));
    this.#dropped = 0;
    let left = this.#events.length;
    let size = this.batchSize;
    while (left) {
      const batch = this.#events.slice(0, Math.min(size, left));
      try {
        await this.send(batch);
        size = Math.min(size * 2, this.batchSize);
      } catch (error) {
        const refused = [400, 403, 413].includes((error as UsherError).status);
        if (refused && batch.length > 1) {
          size = batch.length >> 1; // one bad event must not cost the others
          continue;
        }
        failures.push(error as UsherError);
        if (!refused) break;
      }
      this.#events.splice(0, batch.length);
      left -= batch.length;
    }
    for (const failure of failures) this.report(failure);
    return !left;
  }
}
