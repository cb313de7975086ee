-- What a large site's training has made of each period's events. Any row may be deleted.
CREATE TABLE checkpoints (
    site     BIGINT NOT NULL,
    id       BIGINT NOT NULL, -- a digest of all that it was made from
    part     BIGINT NOT NULL,
    data     BYTEA NOT NULL,
    checksum BIGINT NOT NULL,
    PRIMARY KEY (site, id, part)
);
