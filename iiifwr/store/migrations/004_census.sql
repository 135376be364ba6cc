-- The census and review.

CREATE TABLE tallies (  -- a cache: each book's counts, good while its revision is the same
    book_id INTEGER PRIMARY KEY REFERENCES books ON DELETE CASCADE,
    revision INTEGER NOT NULL,
    tally TEXT NOT NULL  -- JSON
);

CREATE TABLE spot_checks (  -- pages drawn at random, whose verdicts estimate how many are marked
    scope TEXT PRIMARY KEY,  -- a book's key, or '' for all printed books
    draw TEXT NOT NULL  -- JSON
);

CREATE INDEX pages_by_rank ON pages (status, score DESC, book_id);
CREATE INDEX verdicts_by_time ON verdicts (at);
CREATE INDEX verdicts_unsure ON verdicts (book, canvas) WHERE verdict = 'unsure';
