-- A go for one family on one target. An empty target is the person's: it opens the family for the whole session.
CREATE TABLE goes (
    session_id TEXT NOT NULL,
    family TEXT NOT NULL,
    target TEXT NOT NULL,
    given REAL NOT NULL,
    PRIMARY KEY (session_id, family, target)
) WITHOUT ROWID;

-- A held call that the person can let through with `handrail allow`.
CREATE TABLE codes (
    code TEXT PRIMARY KEY,
    fingerprint TEXT NOT NULL,
    session_id TEXT NOT NULL,
    client TEXT NOT NULL,
    cwd TEXT NOT NULL,
    shown TEXT NOT NULL,
    reason TEXT NOT NULL,
    reviews TEXT NOT NULL,  -- JSON: the [family, target] of each review hold
    expires REAL NOT NULL,
    approved REAL,
    used_by TEXT  -- the hook call that it let through
);
CREATE INDEX codes_by_fingerprint ON codes (fingerprint, expires);
