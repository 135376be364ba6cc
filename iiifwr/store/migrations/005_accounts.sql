-- Who may sign in to a shared server. No secret is stored, only its hash.

CREATE TABLE users (
    name TEXT PRIMARY KEY COLLATE NOCASE,
    password TEXT,  -- null for a user who has only tokens
    created TEXT NOT NULL
);

CREATE TABLE credentials (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    user TEXT NOT NULL COLLATE NOCASE REFERENCES users ON DELETE CASCADE,
    kind TEXT NOT NULL CHECK (kind IN ('session', 'token')),
    digest TEXT NOT NULL UNIQUE,
    label TEXT NOT NULL,
    created TEXT NOT NULL,
    expires REAL  -- seconds since 1970; null for a token
);
