import json
import logging
import os
import secrets
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime
from typing import TypeVar, Unpack, cast
from urllib.parse import quote, urlencode

from . import types as t
from .outbox import Outbox
from .transport import Transport, UsherError, encode

T = TypeVar("T")
Body = Mapping[str, object]


def _log(error: UsherError) -> None:
    logging.getLogger("usher").warning("%s", error)


class Usher:
    """A client of one site. Make one, and share it between threads.

    Calls for answers wait at most `timeout` seconds. If one fails, `on_error` is told
    and the answer is empty. The other calls wait `write_timeout`, and raise UsherError.
    """

    def __init__(
        self,
        address: str,
        key: str,
        *,
        timeout: float = 0.5,
        write_timeout: float = 10,
        on_error: Callable[[UsherError], None] = _log,
    ) -> None:
        key = key.strip()
        self._transport = Transport(address, key)
        self._may_set_times = key.startswith("usher_secret_")
        self._timeout, self._write_timeout, self._on_error = timeout, write_timeout, on_error
        self._outboxes: dict[int, Outbox] = {}  # by process, since a fork copies no thread

    # Events

    def track(self, **event: Unpack[t.Event]) -> None:
        """Queue an event, and return at once. It is sent in the background, with others."""
        if self._may_set_times and not event.get("time"):
            event["time"] = datetime.now(UTC)
        self._outbox().add(_with_id(event))

    def flush(self) -> bool:
        """Send the queued events now. False means that some still wait."""
        return self._outbox().flush()

    def close(self) -> None:
        """Flush, and close the idle connections."""
        self.flush()
        self._transport.close()

    def record(self, events: Iterable[t.Event]) -> t.Receipt:
        """Store up to 5,000 events, all or none. They are on disk when it returns."""
        return self._record([_with_id(event) for event in events])

    # Answers

    def personalize(self, **request: Unpack[t.PersonalizeRequest]) -> t.Answer:
        """Predict next pages, rate links, and fill lists and slots, for someone on a page."""
        empty = t.Answer(page=request["page"], next=[], links=[], recommendations=[], continues=0, model=0)
        empty["lists"] = [t.Items(items=[]) for _ in request.get("lists") or []]
        return self._ask("POST", "/v1/personalize", request, empty)

    def recommend(self, **request: Unpack[t.RecommendRequest]) -> t.Items:
        """Make one list, or order given pages."""
        return self._ask("POST", "/v1/recommend", request, t.Items(items=[]))

    def search(self, words: str, *, limit: int = 0, prefix: str = "", filter: str = "") -> t.Search:
        path = "/v1/search?" + urlencode({"q": words, "limit": limit, "prefix": prefix, "filter": filter})
        return self._ask("GET", path, None, t.Search(query=words, results=[]))

    def home(self, user: str | int, *, limit: int = 0) -> t.Home:
        empty = t.Home(articles=[], categories=[], directories=[], searches=[])
        return self._or_else(lambda: self._call("GET", f"{_user(user)}/home?limit={limit}", None, self._timeout), empty)

    def prefill(self, **draft: Unpack[t.Draft]) -> t.Prefill:
        return self._ask("POST", "/v1/prefill", draft, t.Prefill(values={}, confidence={}, alternatives=[]))

    def categories(self) -> t.Categories:
        return self._ask("GET", "/v1/categories", None, t.Categories(categories=[]))

    def render(self, channel: t.Channel, request: t.PersonalizeRequest | t.RecommendRequest) -> str:
        """Have the server write out a list, or the answer for a page."""
        path = "/v1/recommend" if "list" in request else "/v1/personalize"
        body = dict(request, channel=channel)
        return self._or_else(lambda: self._send("POST", path, body, self._timeout).decode(), "")

    # Pages

    def put_pages(self, pages: Iterable[t.Page]) -> t.Changed:
        """Add or replace pages of the catalogue."""
        return cast(t.Changed, self._call("PUT", "/v1/pages", {"pages": list(pages)}))

    def patch_pages(self, pages: Iterable[t.Page]) -> t.Changed:
        """Change only the fields and attributes that are named."""
        return cast(t.Changed, self._call("PATCH", "/v1/pages", {"pages": list(pages)}))

    # Users

    def get_user(self, user: str | int) -> t.Member:
        return cast(t.Member, self._call("GET", _user(user)))

    def put_user(self, user: str | int, registration: t.Registration) -> t.Member:
        return cast(t.Member, self._call("PUT", _user(user), registration))

    def put_interests(self, user: str | int, interests: Mapping[str, float]) -> t.Member:
        return cast(t.Member, self._call("PUT", _user(user) + "/interests", {"interests": dict(interests)}))

    def patch_interests(self, user: str | int, interests: Mapping[str, float | None]) -> t.Member:
        return cast(t.Member, self._call("PATCH", _user(user) + "/interests", {"interests": dict(interests)}))

    def put_lists(self, user: str | int, lists: list[str]) -> t.Member:
        """Set the mailing lists that a user has just chosen. Only this undoes an unsubscribe."""
        return cast(t.Member, self._call("PUT", _user(user) + "/lists", {"lists": lists}))

    def export_user(self, user: str | int) -> t.PersonalData:
        return cast(t.PersonalData, self._call("GET", _user(user) + "/data"))

    def erase_user(self, user: str | int) -> None:
        """Erase a user and their linked visitors. Queued events go first, or they would outlive the erasure."""
        if not self.flush():
            raise UsherError("the user was not erased, because queued events could not be sent first")
        self._send("DELETE", _user(user))

    def forget(self, user: str | int, *, form: str = "", field: str = "", value: str = "") -> None:
        """Forget remembered form values: all, or those that match."""
        self._send("DELETE", _user(user) + "/forms?" + urlencode({"form": form, "field": field, "value": value}))

    def _outbox(self) -> Outbox:
        pid = os.getpid()
        return self._outboxes.get(pid) or self._outboxes.setdefault(pid, Outbox(self._record, self._on_error))

    def _record(self, events: list[bytes]) -> t.Receipt:
        body = b'{"events":[' + b",".join(events) + b"]}"
        return cast(t.Receipt, _decode(self._transport.send("POST", "/v1/events", body, self._write_timeout)))

    def _send(self, method: str, path: str, body: Body | None = None, timeout: float = 0) -> bytes:
        data = None if body is None else _encode(body)
        return self._transport.send(method, path, data, timeout or self._write_timeout)

    def _call(self, method: str, path: str, body: Body | None = None, timeout: float = 0) -> object:
        return _decode(self._send(method, path, body, timeout))

    def _ask(self, method: str, path: str, body: Body | None, empty: T) -> T:
        return self._or_else(lambda: self._call(method, path, body, self._timeout), empty)

    def _or_else(self, ask: Callable[[], object], empty: T) -> T:
        try:
            return cast(T, ask())
        except UsherError as error:
            self._on_error(error)
            return empty


def _encode(body: Body) -> bytes:
    # Most sites number their users, and the API takes an id only as text.
    return encode(dict(body, user=str(body["user"])) if isinstance(body.get("user"), int) else body)


def _decode(reply: bytes) -> object:
    try:
        return json.loads(reply)
    except ValueError:
        raise UsherError("the reply is not JSON; is this Usher's address?") from None


def _with_id(event: t.Event) -> bytes:
    return _encode(dict(event, id=event.get("id") or secrets.token_hex(16)))


def _user(user: str | int) -> str:
    if user in (None, ""):  # as is the pk of a Django user that has just been deleted
        raise UsherError(f"{user!r} is not a user's id")
    # Dots are escaped too, or the id ".." would be a step up.
    return "/v1/users/" + quote(str(user), safe="").replace(".", "%2E")
