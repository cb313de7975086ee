"""Events that wait to be sent in the background."""

import threading
import time
from collections.abc import Callable

from .transport import UsherError

CAPACITY = 10_000
BATCH = 500
LINGER = 0.05  # seconds, for a batch to gather
PAUSE = 2.0  # seconds, after a failure


class Outbox:
    """Its thread runs only while events wait, and Python waits for that thread before it exits."""

    def __init__(self, send: Callable[[list[bytes]], object], report: Callable[[UsherError], None]) -> None:
        self._send, self._report = send, report
        self._events: list[bytes] = []
        self._dropped = 0
        self._running = False
        self._lock = threading.Lock()  # guards the three above
        self._sending = threading.Lock()

    def add(self, event: bytes) -> None:
        with self._lock:
            if len(self._events) == CAPACITY:
                self._dropped += 1
                return
            self._events.append(event)
            if not self._running:
                threading.Thread(target=self._run, name="usher", daemon=False).start()
                self._running = True

    def flush(self) -> bool:
        """Send what waits now, and say whether that succeeded."""
        failures: list[UsherError] = []
        with self._sending:
            with self._lock:
                left, dropped, self._dropped = len(self._events), self._dropped, 0
            if dropped:
                failures.append(UsherError(f"{dropped} events were dropped, because {CAPACITY} were waiting"))
            size = BATCH
            while left:
                batch = self._events[: min(size, left)]
                try:
                    self._send(batch)
                    size = min(size * 2, BATCH)
                except UsherError as error:
                    refused = error.status in (400, 403, 413)
                    if refused and len(batch) > 1:
                        size = len(batch) // 2  # one bad event must not cost the others
                        continue
                    failures.append(error)
                    if not refused:
                        break
                with self._lock:
                    del self._events[: len(batch)]
                left -= len(batch)
        for failure in failures:
            self._report(failure)
        return not left

    def _run(self) -> None:
        try:
            time.sleep(LINGER)
            while True:
                exiting = not threading.main_thread().is_alive()
                if self.flush():
                    with self._lock:
                        if not self._events:
                            self._running = False
                            return
                elif exiting:
                    return
                else:
                    threading.main_thread().join(PAUSE)
        except BaseException:  # raised by on_error
            self._running = False
            raise
