"""sdk/python_test.go runs these on the installed package, and sdk/usher_test.go describes the server."""

import os
import subprocess
import sys
import time
import unittest
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from decimal import Decimal
from importlib.resources import files
from urllib.request import urlopen

from usher import Usher, UsherError, sign_token
from usher.types import Page, RecommendRequest

FRONT, SECRET, IDENTITY = os.environ["FRONT"], os.environ["SECRET_KEY"], os.environ["IDENTITY_KEY"]


class Test(unittest.TestCase):
    def setUp(self) -> None:
        self.errors: list[UsherError] = []
        self.usher = self.client("/usher/")

    def client(self, path: str, key: str = SECRET, timeout: float = 60) -> Usher:
        usher = Usher(FRONT + path, key, timeout=timeout, write_timeout=timeout, on_error=self.errors.append)
        self.addCleanup(usher.close)
        return usher

    def pages_of(self, user: str | int) -> list[str]:
        return [event["page"] for event in self.usher.export_user(user)["events"]]

    def eventually(self, condition: Callable[[], object]) -> None:
        while not condition():
            time.sleep(0.02)

    def test_answers(self) -> None:
        answer = self.usher.personalize(page="/tent", links=["/pegs"], lists=[{"list": "popular", "limit": 1}])
        self.assertEqual((answer["next"][0]["page"], answer["links"][0]["level"]), ("/pegs", "high"))
        self.assertEqual(len(answer["lists"][0]["items"]), 1)
        together: RecommendRequest = {"list": "together", "pages": ["/tent"], "filter": "price < 10"}
        self.assertEqual(self.usher.recommend(**together)["items"][0]["attributes"], {"price": 4.5})
        self.assertIn("1. Tent pegs", self.usher.render("text", together))
        self.assertIn("<vxml", self.usher.render("voicexml", {"page": "/tent"}))
        self.assertEqual([hit["page"] for hit in self.usher.search("gas & flame")["results"]], ["/stove"])
        self.assertIn("Camping", [category["name"] for category in self.usher.categories()["categories"]])
        self.assertEqual(self.errors, [])

    def test_a_slot_and_its_impression(self) -> None:
        hero = self.usher.personalize(page="/tent", user="shopper", slots=["hero"])["slots"]["hero"]
        self.assertEqual(hero["title"], "Half price")
        self.usher.track(type="impression", user="shopper", slot="hero", campaign="sale", variant=hero["variant"])
        self.usher.flush()
        self.assertEqual(self.usher.export_user("shopper")["events"][0]["variant"], "sale/" + hero["variant"])

    def test_pages(self) -> None:
        page: Page = {"url": "/lamp", "title": "Lämp", "published": datetime.now()}
        page["attributes"] = {"price": Decimal("20.5")}
        self.assertEqual(self.usher.put_pages([page]), {"changed": 1})
        self.usher.patch_pages([{"url": "/lamp", "attributes": {"brand": "Fjell"}}])
        [item] = self.usher.recommend(list="new", filter="brand == 'Fjell'")["items"]
        self.assertEqual((item["title"], item["attributes"]["price"]), ("Lämp", 20.5))
        with self.assertRaisesRegex(UsherError, "404: .*no page /never"):
            self.usher.patch_pages([{"url": "/never", "title": "x"}])

    def test_users(self) -> None:
        users: list[str | int] = ["a/b?c d%é", "..", 7]
        for user in users:
            self.usher.put_user(user, {"email": "ada@example.com", "attributes": {"age": 36}})
            self.usher.put_interests(user, {"Camping": 1, "Cooking": 0.5})
            self.usher.patch_interests(user, {"Cooking": None})
            self.usher.put_lists(user, ["all"])
            got = self.usher.get_user(user)
            self.assertEqual((got["user"], got["interests"], got["lists"]), (str(user), {"Camping": 1}, ["all"]))
            self.assertIn("Camping", self.usher.home(user)["categories"])
            self.usher.track(user=user, page="/tent")
            self.usher.flush()
            recent = self.usher.recommend(list="recent", user=user)["items"]
            self.assertEqual([item["page"] for item in recent], ["/tent"])
            self.usher.track(user=user, page="/pegs")
            self.usher.erase_user(user)
            self.usher.flush()
            self.assertEqual(self.pages_of(user), [])

    def test_forms_with_a_token(self) -> None:
        app = self.client("/usher", sign_token(IDENTITY + "\n", "zoë", 86400))
        for _ in range(5):
            app.track(type="form", form="pay", values={"payee": "Acme", "account": "DE01"})
        app.flush()
        self.assertEqual(app.prefill(form="pay", values={"payee": "Acme"})["values"], {"account": "DE01"})
        app.forget("zoë", form="pay")
        self.assertEqual(app.prefill(form="pay", values={"payee": "Acme"})["values"], {})
        self.assertEqual(self.errors, [])
        with self.assertRaisesRegex(UsherError, "403"):
            app.get_user("another")

    def test_events_of_many_threads_go_in_batches(self) -> None:
        usher = self.client("/count/batches")
        with ThreadPoolExecutor(4) as threads:
            threads.map(lambda i: usher.track(user="busy", page=f"/p/{i}"), range(1200))
        self.eventually(lambda: len(self.pages_of("busy")) == 1200)
        with urlopen(FRONT + "/count/batches") as count:
            self.assertLess(int(count.read()), 300)

    def test_a_retried_event_counts_once(self) -> None:
        receipt = self.client("/flaky/once").record([{"user": "retried", "page": "/tent"}])
        self.assertEqual((receipt, self.pages_of("retried")), ({"stored": 0, "duplicates": 1}, ["/tent"]))

    def test_a_bad_event_costs_no_other(self) -> None:
        for i in range(20):
            kind = "wrong" if i == 13 else "view"
            self.usher.track(user="mixed", page=f"/p/{i:02}", type=kind)  # type: ignore[arg-type]
        self.assertTrue(self.usher.flush())
        self.assertEqual(self.pages_of("mixed"), [f"/p/{i:02}" for i in range(20) if i != 13])
        self.eventually(lambda: self.errors)
        self.assertEqual([error.status for error in self.errors], [400])

    def test_events_outlast_an_outage_and_keep_their_time(self) -> None:
        self.client("/late/outage").track(user="patient", page="/tent")
        tracked = datetime.now(UTC)
        self.eventually(lambda: self.pages_of("patient"))
        self.assertLessEqual(datetime.fromisoformat(self.usher.export_user("patient")["events"][0]["time"]), tracked)

    def test_the_queue_has_a_limit(self) -> None:
        down = Usher(FRONT + "/down", SECRET, on_error=self.errors.append)
        for _ in range(10_001):
            down.track(page="/")
        with self.assertRaisesRegex(UsherError, "not erased"):
            down.erase_user("u7")
        self.eventually(lambda: any("10000 were waiting" in str(error) for error in self.errors))

    def test_an_exit_sends_each_process_s_own_events_and_ends_with_usher_down(self) -> None:
        script = f"""
import os, usher
up, down = (usher.Usher("{FRONT}" + path, "{SECRET}", timeout=60) for path in ("/usher", "/down"))
up.categories()
up.track(user="forked", page="/before")
name = "parent" if os.fork() else "child"
up.track(user="forked", page="/" + name)
down.track(page="/lost")
for _ in range(20):
    assert up.search(name)["query"] == name and up.personalize(page="/" + name)["model"]
if name == "parent":
    assert os.wait()[1] == 0
"""
        subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
        self.assertEqual(sorted(self.pages_of("forked")), ["/before", "/child", "/parent"])

    def test_answers_are_empty_when_usher_is_unwell(self) -> None:
        for path in ["/hung", "/trickle", "/down", "/nowhere"]:
            usher = self.client(path, timeout=0.05)
            self.assertEqual(usher.recommend(list="popular"), {"items": []})
            self.assertEqual(usher.personalize(page="/", lists=[{"list": "new"}])["lists"], [{"items": []}])
            self.assertEqual(usher.render("html", {"page": "/"}), "")
            with self.assertRaises(UsherError):
                usher.put_pages([{"url": "/lamp"}])
        self.assertEqual(len(self.errors), 12)

    def test_by_default_a_failure_is_logged(self) -> None:
        with self.assertLogs("usher") as log:
            self.assertEqual(Usher(FRONT + "/hung", SECRET).recommend(list="popular"), {"items": []})
        self.assertIn("did not answer within 0.5 s", log.output[0])

    def test_mistakes_are_named(self) -> None:
        self.usher.recommend(list="popular", filter="prize < 1")
        self.assertIn("prize", str(self.errors[0]))
        self.assertRaisesRegex(UsherError, "None is not a user's id", self.usher.erase_user, None)
        self.assertEqual(self.usher.home(None)["articles"], [])  # type: ignore[arg-type]
        self.assertIn("not a user's id", str(self.errors[1]))
        for words, mistake in {
            "must be a URL": lambda: Usher("localhost:8700", SECRET),
            "key is empty": lambda: Usher(FRONT, " "),
            "an identity key": lambda: sign_token(SECRET, "u7"),
            "needs a user": lambda: sign_token(IDENTITY, None),  # type: ignore[arg-type]
            "to a day": lambda: sign_token(IDENTITY, "u7", 86401),
        }.items():
            self.assertRaisesRegex(ValueError, words, mistake)

    def test_the_package_says_that_it_is_typed(self) -> None:
        self.assertTrue(files("usher").joinpath("py.typed").is_file())
