-- Written for PostgreSQL; sqlite.go lists the words that differ on SQLite.
-- Times are milliseconds since 1970.
--
-- Until a table has statistics, planners take a site for a few rows, and would read
-- them all to find a list of keys. So an index for such lists starts with the key,
-- and their queries say "site + 0", which no index matches.

-- Every write to a site first locks its row here, which puts positions in commit order.
CREATE TABLE sites (
    id         BIGINT PRIMARY KEY,
    name       TEXT COLLATE "C" NOT NULL UNIQUE,
    secret     BYTEA NOT NULL,
    position   BIGINT NOT NULL DEFAULT 0,
    settings   BIGINT NOT NULL DEFAULT 0,
    keys       BIGINT NOT NULL DEFAULT 0,
    pages      BIGINT NOT NULL DEFAULT 0,
    users      BIGINT NOT NULL DEFAULT 0,
    imports    BIGINT NOT NULL DEFAULT 0,
    forms      BIGINT NOT NULL DEFAULT 0,
    erasures   BIGINT NOT NULL DEFAULT 0,
    model      BIGINT NOT NULL DEFAULT 0,
    last_model BIGINT NOT NULL DEFAULT 0,
    last_block BIGINT NOT NULL DEFAULT 0,
    removals   BIGINT NOT NULL DEFAULT 0
) /* WITHOUT ROWID */;

-- Rows never change: an edit removes one and adds another with a new id.
CREATE TABLE blocks (
    site           BIGINT NOT NULL,
    id             BIGINT NOT NULL,
    kind           BIGINT NOT NULL,
    shard          BIGINT NOT NULL, -- -1 in the journal
    items          BIGINT NOT NULL,
    first_position BIGINT NOT NULL,
    last_position  BIGINT NOT NULL,
    oldest         BIGINT NOT NULL,
    newest         BIGINT NOT NULL,
    bloom          BYTEA NOT NULL,
    data           BYTEA NOT NULL,
    PRIMARY KEY (site, id)
);

CREATE TABLE links (
    site    BIGINT NOT NULL,
    visitor TEXT COLLATE "C" NOT NULL,
    user_id TEXT COLLATE "C" NOT NULL,
    at      BIGINT NOT NULL,
    PRIMARY KEY (visitor, site)
) /* WITHOUT ROWID */;
CREATE INDEX links_by_user ON links (site, user_id, at);

-- A trimmed or forgotten entry keeps its digest, with empty data, and so is not stored again.
CREATE TABLE forms (
    site     BIGINT NOT NULL,
    position BIGINT NOT NULL,
    user_id  TEXT COLLATE "C" NOT NULL,
    form     TEXT COLLATE "C" NOT NULL,
    at       BIGINT NOT NULL,
    source   BIGINT NOT NULL,
    digest   BIGINT NOT NULL, -- 0 for an entry that was posted without an id
    data     BYTEA NOT NULL,
    PRIMARY KEY (site, position)
);
CREATE INDEX forms_by_user ON forms (site, user_id, form, at, position);
CREATE INDEX forms_by_digest ON forms (digest);

-- One row if form values are encrypted, and none otherwise.
CREATE TABLE form_key (
    id    BIGINT PRIMARY KEY,
    salt  BYTEA NOT NULL,
    proof BYTEA NOT NULL
);

CREATE TABLE tombstones (
    site   BIGINT NOT NULL,
    digest BIGINT NOT NULL,
    at     BIGINT NOT NULL,
    PRIMARY KEY (site, digest)
) /* WITHOUT ROWID */;

CREATE TABLE users (
    site     BIGINT NOT NULL,
    id       TEXT COLLATE "C" NOT NULL,
    revision BIGINT NOT NULL,
    data     BYTEA NOT NULL,
    PRIMARY KEY (id, site)
);
CREATE INDEX users_by_revision ON users (site, revision);

CREATE TABLE pages (
    site     BIGINT NOT NULL,
    url      TEXT COLLATE "C" NOT NULL,
    revision BIGINT NOT NULL,
    data     BYTEA NOT NULL,
    PRIMARY KEY (site, url)
);
CREATE INDEX pages_by_revision ON pages (site, revision);

CREATE TABLE settings (
    site BIGINT PRIMARY KEY,
    toml TEXT NOT NULL
);

CREATE TABLE keys (
    site    BIGINT NOT NULL,
    id      TEXT COLLATE "C" NOT NULL,
    kind    TEXT NOT NULL,
    hash    TEXT NOT NULL,
    text    TEXT NOT NULL,
    created BIGINT NOT NULL,
    PRIMARY KEY (site, id)
);

CREATE TABLE models (
    site BIGINT NOT NULL,
    part BIGINT NOT NULL,
    data BYTEA NOT NULL,
    PRIMARY KEY (site, part)
);

CREATE TABLE notes (
    site  BIGINT NOT NULL,
    name  TEXT COLLATE "C" NOT NULL,
    value BYTEA NOT NULL,
    PRIMARY KEY (site, name)
);

CREATE TABLE mailed (
    site    BIGINT NOT NULL,
    user_id TEXT COLLATE "C" NOT NULL,
    mailing TEXT COLLATE "C" NOT NULL,
    PRIMARY KEY (site, user_id, mailing)
) /* WITHOUT ROWID */;
