import base64
import hmac
import json
import time


def sign_token(identity_key: str, user: str | int, lifetime: int = 3600) -> str:
    """Make the token that lets a browser or an app act as one user, for `lifetime` seconds.

    Serve it with Cache-Control: no-store, and never in a page's HTML.
    """
    identity_key = identity_key.strip()
    if not identity_key.startswith("usher_identity_"):
        raise ValueError("tokens are signed with an identity key; `usher key create identity` makes one")
    if user in (None, ""):
        raise ValueError("a token needs a user")
    if not 1 <= lifetime <= 86400:
        raise ValueError(f"a token lasts from a second to a day, not {lifetime} seconds")
    claims = {"sub": str(user), "exp": int(time.time() + lifetime)}
    signed = _base64(b'{"alg":"HS256","typ":"JWT"}') + b"." + _base64(json.dumps(claims).encode())
    return (signed + b"." + _base64(hmac.digest(identity_key.encode(), signed, "sha256"))).decode()


def _base64(data: bytes) -> bytes:
    return base64.urlsafe_b64encode(data).rstrip(b"=")
