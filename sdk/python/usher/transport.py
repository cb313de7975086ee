"""Requests with a deadline, over connections that are kept open."""

import json
import os
import random
import ssl
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from datetime import UTC, date, datetime
from decimal import Decimal
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from urllib.parse import urlsplit
from uuid import UUID

RETRIES = 3


class UsherError(Exception):
    """A refusal with its HTTP status, or with the status 0 a failure to get any reply."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


def encode(value: object) -> bytes:
    return json.dumps(value, default=_plain, allow_nan=False, separators=(",", ":")).encode()


def _plain(value: object) -> str | float:
    match value:
        case datetime():
            return value.astimezone(UTC).isoformat()
        case date() | UUID():
            return str(value)
        case Decimal():
            return float(value)
    raise TypeError(f"Usher takes no {type(value).__name__}")


class Transport:
    def __init__(self, address: str, key: str) -> None:
        self._url = urlsplit(address)
        if self._url.scheme not in ("http", "https") or not self._url.hostname or self._url.query:
            raise ValueError("the address must be a URL such as http://127.0.0.1:8700")
        if not key:
            raise ValueError("the key is empty")
        self._tls = ssl.create_default_context() if self._url.scheme == "https" else None
        self._headers = {"Authorization": "Bearer " + key, "Content-Type": "application/json"}
        # By process, since a forked worker that shared a connection would read another's replies.
        self._idle: dict[int, list[HTTPConnection]] = {}

    def send(self, method: str, path: str, body: bytes | None, timeout: float) -> bytes:
        """Return the reply's body within `timeout` seconds, or raise UsherError."""
        reply: Future[bytes] = Future()

        def work() -> None:
            try:
                reply.set_result(self._retry(method, path, body, time.monotonic() + timeout))
            except Exception as error:
                reply.set_exception(error)

        # A socket's timeout bounds neither the look-up of a name nor a reply that trickles in.
        try:
            threading.Thread(target=work, daemon=True).start()
        except RuntimeError:  # Python is exiting, and starts no more threads
            work()
        try:
            return reply.result(timeout)
        except TimeoutError:
            raise UsherError(f"Usher did not answer within {timeout} s") from None
        except (OSError, HTTPException) as error:
            raise UsherError(f"Usher could not be reached: {error}") from error

    def close(self) -> None:
        for connection in self._idle.pop(os.getpid(), []):
            connection.close()

    def _retry(self, method: str, path: str, body: bytes | None, deadline: float) -> bytes:
        """Repeat a request while the server is busy. That is safe, since events have ids and other writes replace."""
        attempt = 0
        while True:
            response, data = self._exchange(method, path, body, deadline)
            if response.status < 300:
                return data
            asked = response.getheader("Retry-After", "")
            wait = (int(asked) if asked.isdecimal() else 0.1 * 2**attempt) * random.uniform(1, 1.25)
            if response.status not in (429, 503) or attempt == RETRIES or time.monotonic() + wait > deadline:
                detail = response.reason
                with suppress(ValueError, LookupError, TypeError):  # a proxy's error page says no more
                    detail = json.loads(data)["detail"]
                raise UsherError(f"Usher answered {response.status}: {detail}", response.status)
            time.sleep(wait)
            attempt += 1

    def _exchange(self, method: str, path: str, body: bytes | None, deadline: float) -> tuple[HTTPResponse, bytes]:
        idle = self._idle.setdefault(os.getpid(), [])
        while True:
            try:
                connection, reused = idle.pop(), True
            except IndexError:
                host = self._url.netloc
                connection = HTTPSConnection(host, context=self._tls) if self._tls else HTTPConnection(host)
                reused = False
            connection.timeout = max(deadline - time.monotonic(), 0.001)
            try:
                if connection.sock:
                    connection.sock.settimeout(connection.timeout)
                connection.request(method, self._url.path.rstrip("/") + path, body, self._headers)
                response = connection.getresponse()
                data = response.read()
            except Exception as error:
                connection.close()
                if reused and isinstance(error, ConnectionError | ssl.SSLError):
                    continue  # the server closed it while it was idle
                raise
            idle.append(connection)
            return response, data
