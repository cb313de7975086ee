-- For looking up many addresses at once. Until it has statistics on a site, PostgreSQL
-- would rather read all of the site's pages than descend the primary key for each.
CREATE INDEX pages_by_url ON pages (url);
