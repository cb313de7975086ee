-- Hold-outs, campaigns and mailings with their sums, which name nobody. They are kept for good.
CREATE TABLE experiments (
    site     BIGINT NOT NULL,
    id       BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    closed   BIGINT NOT NULL,
    data     BYTEA NOT NULL,
    checksum BIGINT NOT NULL,
    PRIMARY KEY (site, id)
);
CREATE INDEX experiments_by_state ON experiments (site, closed);

-- What the open experiments remember of each person.
CREATE TABLE participants (
    site     BIGINT NOT NULL,
    person   BIGINT NOT NULL, -- a hash of the user or the visitor
    latest   BIGINT NOT NULL,
    data     BYTEA NOT NULL,
    checksum BIGINT NOT NULL,
    PRIMARY KEY (person, site)
);
CREATE INDEX participants_by_time ON participants (site, latest);
