"""The client for Usher, a self-hosted web personalization engine.

    usher = Usher("http://127.0.0.1:8700", secret_key)
    usher.track(user="u7", page="/news")
    items = usher.recommend(list="for_you", user="u7")["items"]

The types of requests and answers are in usher.types.
"""

from .client import Usher
from .token import sign_token
from .transport import UsherError

__all__ = ["Usher", "UsherError", "sign_token"]
