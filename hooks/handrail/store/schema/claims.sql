CREATE TABLE claims (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project TEXT NOT NULL,
    worktree TEXT NOT NULL,
    actor TEXT NOT NULL,
    session_id TEXT NOT NULL,  -- empty if it was made outside a session
    explicit INTEGER NOT NULL,
    task TEXT,
    purpose TEXT NOT NULL DEFAULT '',
    required TEXT NOT NULL DEFAULT '[]',  -- the commands that must pass before `submit`
    ceded TEXT NOT NULL DEFAULT '[]',  -- parts of its folders and globs that were given up or taken over
    pid INTEGER,  -- the client of an automatic claim
    pid_started REAL,
    pid_space TEXT,
    created REAL NOT NULL,
    expires REAL NOT NULL,
    progress INTEGER NOT NULL,  -- the newest event when the lease was last set
    closed REAL,
    close_reason TEXT
);
CREATE INDEX claims_open_by_actor ON claims (actor, project) WHERE closed IS NULL;
CREATE INDEX claims_open_by_project ON claims (project, expires) WHERE closed IS NULL;

-- Open claims only.
CREATE TABLE claim_paths (
    claim_id INTEGER NOT NULL,
    pattern TEXT NOT NULL,  -- from the project root
    project TEXT NOT NULL,
    stem TEXT NOT NULL,  -- the pattern up to its first part with a wildcard
    since REAL NOT NULL,
    PRIMARY KEY (claim_id, pattern)
) WITHOUT ROWID;
CREATE INDEX claim_paths_by_stem ON claim_paths (project, stem);

-- What an owner is told at its next tool call.
CREATE TABLE claim_notices (
    actor TEXT NOT NULL,
    time REAL NOT NULL,
    text TEXT NOT NULL,
    for_person INTEGER NOT NULL,  -- as well as for the model
    told_in TEXT
);
CREATE INDEX claim_notices_by_actor ON claim_notices (actor, told_in);
