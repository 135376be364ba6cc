-- People's work, the only thing that cannot be recomputed. It names a book by key and a page by canvas, with no foreign
-- key, so it outlives both. Boxes are fractions of the canvas, so they follow a rescan at another size.

CREATE TABLE verdicts (
    id TEXT PRIMARY KEY,  -- the book's key, a space, and the canvas
    book TEXT NOT NULL,
    canvas TEXT NOT NULL,
    verdict TEXT NOT NULL CHECK (verdict IN ('yes', 'no', 'unsure')),
    who TEXT NOT NULL, at TEXT NOT NULL
);
CREATE UNIQUE INDEX verdicts_by_page ON verdicts (book, canvas);

CREATE TABLE statements (  -- a mark that a person drew, confirmed, moved or rejected
    id TEXT PRIMARY KEY,
    book TEXT NOT NULL,
    canvas TEXT NOT NULL,
    x REAL NOT NULL, y REAL NOT NULL, w REAL NOT NULL, h REAL NOT NULL,
    replaces TEXT,  -- JSON: the box of the model's mark that this began as
    verdict TEXT NOT NULL CHECK (verdict IN ('yes', 'no')),
    tags TEXT NOT NULL,  -- JSON
    transcription TEXT NOT NULL,
    note TEXT NOT NULL,
    who TEXT NOT NULL, at TEXT NOT NULL
);
CREATE INDEX statements_by_page ON statements (book, canvas);

CREATE TABLE hands (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    notes TEXT NOT NULL,
    authority TEXT NOT NULL,
    who TEXT NOT NULL, at TEXT NOT NULL
);

CREATE TABLE attributions (  -- this writing is, or is not, in that hand
    id TEXT PRIMARY KEY,
    hand TEXT NOT NULL,
    book TEXT NOT NULL,
    canvas TEXT NOT NULL,
    x REAL NOT NULL, y REAL NOT NULL, w REAL NOT NULL, h REAL NOT NULL,
    level TEXT NOT NULL,
    same INTEGER NOT NULL,
    who TEXT NOT NULL, at TEXT NOT NULL
);
CREATE INDEX attributions_by_hand ON attributions (hand);
CREATE INDEX attributions_by_page ON attributions (book, canvas);

CREATE TABLE book_kinds (
    id TEXT PRIMARY KEY,  -- the book's key
    book TEXT NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('print', 'manuscript')),
    who TEXT NOT NULL, at TEXT NOT NULL
);

CREATE TABLE publications (
    id TEXT PRIMARY KEY,  -- the book's key
    book TEXT NOT NULL,
    who TEXT NOT NULL, at TEXT NOT NULL
);

CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    summary TEXT NOT NULL,
    rows TEXT NOT NULL,  -- JSON: [table, id, before, after] for each row
    undoes INTEGER REFERENCES changes,
    who TEXT NOT NULL, at TEXT NOT NULL
);
CREATE INDEX changes_by_undoes ON changes (undoes);

CREATE VIEW shelf AS
SELECT books.*, coalesce(book_kinds.kind, detected_kind) AS kind, publications.id IS NOT NULL AS published
FROM books LEFT JOIN book_kinds ON book_kinds.id = key LEFT JOIN publications ON publications.id = key;
