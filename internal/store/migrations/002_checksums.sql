-- Every row ends with a checksum of its other columns; migrate.go fills them in.

-- An erasure that finds nothing leaves only a tombstone, so the two are counted apart.
ALTER TABLE sites RENAME COLUMN erasures TO tombstones;
ALTER TABLE sites ADD COLUMN erased BIGINT NOT NULL DEFAULT 0;
ALTER TABLE sites ADD COLUMN erased_in_model BIGINT NOT NULL DEFAULT 0;
UPDATE sites SET erased = tombstones, erased_in_model = tombstones;

ALTER TABLE sites ADD COLUMN checksum BIGINT NOT NULL DEFAULT 0;
ALTER TABLE blocks ADD COLUMN checksum BIGINT NOT NULL DEFAULT 0;
ALTER TABLE links ADD COLUMN checksum BIGINT NOT NULL DEFAULT 0;
ALTER TABLE forms ADD COLUMN checksum BIGINT NOT NULL DEFAULT 0;
ALTER TABLE form_key ADD COLUMN checksum BIGINT NOT NULL DEFAULT 0;
ALTER TABLE tombstones ADD COLUMN checksum BIGINT NOT NULL DEFAULT 0;
ALTER TABLE users ADD COLUMN checksum BIGINT NOT NULL DEFAULT 0;
ALTER TABLE pages ADD COLUMN checksum BIGINT NOT NULL DEFAULT 0;
ALTER TABLE settings ADD COLUMN checksum BIGINT NOT NULL DEFAULT 0;
ALTER TABLE keys ADD COLUMN checksum BIGINT NOT NULL DEFAULT 0;
ALTER TABLE models ADD COLUMN checksum BIGINT NOT NULL DEFAULT 0;
ALTER TABLE notes ADD COLUMN checksum BIGINT NOT NULL DEFAULT 0;
ALTER TABLE mailed ADD COLUMN checksum BIGINT NOT NULL DEFAULT 0;

-- The erasures that the stored model does not reflect yet.
CREATE TABLE erasures (
    site      BIGINT NOT NULL,
    revision  BIGINT NOT NULL,
    addresses BYTEA NOT NULL, -- keyed hashes, of 8 bytes each
    checksum  BIGINT NOT NULL,
    PRIMARY KEY (site, revision)
);

CREATE TABLE imported_files (
    site        BIGINT NOT NULL,
    id          BIGINT NOT NULL, -- when the import began, in nanoseconds
    description BYTEA NOT NULL,
    footprint   BYTEA NOT NULL,
    checksum    BIGINT NOT NULL,
    PRIMARY KEY (site, id)
);
