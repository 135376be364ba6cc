-- Snapshots of the census, and what merging people's work between workspaces has to remember.

CREATE TABLE snapshots (
    id TEXT PRIMARY KEY,  -- a digest of all that it holds
    label TEXT NOT NULL,
    provenance TEXT NOT NULL,  -- JSON: the version, models, settings and estimate
    who TEXT NOT NULL, at TEXT NOT NULL
);

CREATE TABLE frozen_books (  -- shared by the snapshots between which a book did not change
    digest TEXT PRIMARY KEY,
    key TEXT NOT NULL,
    count TEXT NOT NULL,  -- JSON
    contents BLOB NOT NULL  -- JSON, deflated: the manifest, pages, verdicts and marks
);

CREATE TABLE frozen_marked_pages (
    page_id INTEGER NOT NULL,
    digest TEXT NOT NULL REFERENCES frozen_books,
    PRIMARY KEY (page_id, digest)
) WITHOUT ROWID;

CREATE TABLE snapshot_books (
    snapshot TEXT NOT NULL REFERENCES snapshots,
    key TEXT NOT NULL,
    position INTEGER NOT NULL,  -- in census order
    digest TEXT NOT NULL REFERENCES frozen_books,
    PRIMARY KEY (snapshot, key)
) WITHOUT ROWID;

CREATE TABLE imports (
    change_id INTEGER UNIQUE REFERENCES changes,  -- null when it changed no row
    versions TEXT NOT NULL  -- JSON: [table, id, book, times] for the versions that it made known here
);
