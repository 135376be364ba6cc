-- What was harvested and what the models made of it. Boxes are in canvas coordinates.

CREATE TABLE state (name TEXT PRIMARY KEY, value TEXT NOT NULL);  -- values are JSON

CREATE TABLE sources (  -- what users have named
    source TEXT PRIMARY KEY,
    urls TEXT NOT NULL,  -- JSON: the URLs that it names, whose hosts are trusted
    harvested INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE models (
    id INTEGER PRIMARY KEY,
    role TEXT NOT NULL,  -- detector or hands
    name TEXT NOT NULL,
    hash TEXT NOT NULL,
    settings TEXT NOT NULL,  -- JSON
    UNIQUE (role, name, hash, settings)
);

CREATE TABLE books (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,  -- from the source, so the same in every workspace
    source TEXT NOT NULL UNIQUE,
    label TEXT NOT NULL,
    metadata TEXT NOT NULL DEFAULT '{}',
    attribution TEXT NOT NULL DEFAULT '',
    rights TEXT NOT NULL DEFAULT '',
    collections TEXT NOT NULL DEFAULT '[]',
    fingerprint TEXT,  -- null until a harvest succeeds
    error TEXT,
    asked_with TEXT,  -- the source that a user named, through which the error was met
    detected_kind TEXT,  -- print or manuscript
    revision INTEGER NOT NULL DEFAULT 0  -- rises with every change to the book, its results or people's work on it
);
CREATE INDEX books_by_fingerprint ON books (fingerprint);

CREATE TABLE manifests (
    book_id INTEGER PRIMARY KEY REFERENCES books ON DELETE CASCADE,
    manifest BLOB NOT NULL  -- Presentation 3 JSON, deflated
);

CREATE TABLE pages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    book_id INTEGER NOT NULL REFERENCES books ON DELETE CASCADE,
    canvas TEXT NOT NULL,
    position INTEGER NOT NULL,  -- from 0
    label TEXT NOT NULL,
    width REAL NOT NULL,
    height REAL NOT NULL,
    -- Derived: unprocessed, failed, clean, predicted, confirmed_marked or confirmed_clean.
    status TEXT NOT NULL DEFAULT 'unprocessed',
    detected_by INTEGER REFERENCES models,
    score REAL,
    written_share REAL,
    error TEXT,
    layout_due INTEGER NOT NULL DEFAULT 0,
    layout_error TEXT,
    samples_due INTEGER NOT NULL DEFAULT 0,  -- what they depend on may have changed: 1 in a run, 2 by a person
    sampled_as TEXT,  -- a digest of all that they depend on
    UNIQUE (book_id, canvas)
);
CREATE INDEX pages_in_order ON pages (book_id, position);
CREATE INDEX pages_by_detector ON pages (detected_by, book_id);
CREATE INDEX pages_due ON pages (book_id) WHERE samples_due OR layout_due;
CREATE INDEX pages_failed ON pages (book_id) WHERE error IS NOT NULL OR layout_error IS NOT NULL;

CREATE TABLE page_sources (
    page_id INTEGER PRIMARY KEY REFERENCES pages ON DELETE CASCADE,
    description TEXT NOT NULL  -- JSON: where the image and layout are
);

CREATE TABLE evidence (
    page_id INTEGER PRIMARY KEY REFERENCES pages ON DELETE CASCADE,
    digest TEXT NOT NULL,  -- of the image that the detector saw
    features BLOB,  -- float16
    heat BLOB  -- a grey PNG that covers the canvas
);

CREATE TABLE layouts (
    page_id INTEGER PRIMARY KEY REFERENCES pages ON DELETE CASCADE,
    text TEXT NOT NULL,
    lines BLOB NOT NULL  -- JSON, deflated
);

CREATE TABLE candidates (  -- the detector's marks, also those below the threshold
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    page_id INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE,
    x REAL NOT NULL, y REAL NOT NULL, w REAL NOT NULL, h REAL NOT NULL,
    score REAL NOT NULL
);
CREATE INDEX candidates_by_page ON candidates (page_id);

CREATE TABLE marks (  -- derived: the candidates and people's statements that stand now
    id TEXT NOT NULL UNIQUE,  -- a statement's id, or "m" and a candidate's
    page_id INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE,
    book_id INTEGER NOT NULL,
    x REAL NOT NULL, y REAL NOT NULL, w REAL NOT NULL, h REAL NOT NULL,
    score REAL  -- null for a person's
);
CREATE INDEX marks_by_page ON marks (page_id);
CREATE INDEX marks_by_book ON marks (book_id);

CREATE TABLE samples (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- never used twice, so an index can catch up by id
    page_id INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE,
    book_id INTEGER NOT NULL,
    model_id INTEGER NOT NULL REFERENCES models,
    level TEXT NOT NULL,
    x REAL NOT NULL, y REAL NOT NULL, w REAL NOT NULL, h REAL NOT NULL,
    ink REAL NOT NULL,
    period REAL NOT NULL,  -- from stroke to stroke: the script's size
    text TEXT NOT NULL,
    vector BLOB NOT NULL  -- float16
);
CREATE INDEX samples_by_page ON samples (page_id);
CREATE INDEX samples_by_book ON samples (book_id, model_id, level);
