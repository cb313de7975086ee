/**
 * Makes the token that lets a browser or an app act as one user, for `lifetime` seconds.
 * Serve it with `Cache-Control: no-store`, and never in a page's HTML.
 */
export async function signToken(identityKey: string, user: string | number, lifetime = 3600): Promise<string> {
  if (!identityKey?.trim().startsWith("usher_identity_")) throw new TypeError("tokens are signed with an identity key; `usher key create identity` makes one");
  if (!user && user !== 0) throw new TypeError("a token needs a user");
  if (!(lifetime >= 1 && lifetime <= 86400)) throw new RangeError(`a token lasts from a second to a day, not ${lifetime} seconds`);
  const claims = { sub: String(user), exp: Math.floor(Date.now() / 1000 + lifetime) };
  const signed = [{ alg: "HS256", typ: "JWT" }, claims].map((part) => base64(bytes(JSON.stringify(part)))).join(".");
  const key = await crypto.subtle.importKey("raw", bytes(identityKey.trim()), { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  return signed + "." + base64(new Uint8Array(await crypto.subtle.sign("HMAC", key, bytes(signed))));
}

const bytes = (text: string) => new TextEncoder().encode(text);

const base64 = (data: Uint8Array) => btoa(String.fromCharCode(...data)).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
