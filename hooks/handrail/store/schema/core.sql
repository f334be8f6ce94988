-- Times are Unix seconds. `project` is Project.id, and `worktree` is Project.root.

CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    client TEXT NOT NULL,
    actor TEXT NOT NULL,
    attended INTEGER NOT NULL,
    project TEXT,
    worktree TEXT,
    transcript TEXT,
    pid INTEGER,
    pid_started REAL,
    pid_space TEXT,
    started REAL NOT NULL,
    last_seen REAL NOT NULL,
    ended REAL,
    end_reason TEXT,
    turn_started REAL,
    state TEXT NOT NULL DEFAULT 'idle',  -- working, idle or waiting
    last_action TEXT NOT NULL DEFAULT ''
);
CREATE INDEX sessions_by_last_seen ON sessions (last_seen);
CREATE INDEX sessions_by_process ON sessions (pid, last_seen);
CREATE INDEX sessions_open ON sessions (project) WHERE ended IS NULL;

CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,  -- the same when a call is run again
    time REAL NOT NULL,
    kind TEXT NOT NULL,
    session_id TEXT,
    project TEXT,
    actor TEXT,
    data TEXT NOT NULL
);
CREATE INDEX events_by_kind ON events (kind, project);
CREATE INDEX events_by_session ON events (session_id, kind);

-- A shell call as it was before it ran.
CREATE TABLE calls (
    session_id TEXT NOT NULL,
    tool_use_id TEXT NOT NULL,
    time REAL NOT NULL,
    cwd TEXT NOT NULL,
    targets TEXT NOT NULL,
    PRIMARY KEY (session_id, tool_use_id)
) WITHOUT ROWID;

CREATE TABLE once (key TEXT PRIMARY KEY, call TEXT NOT NULL, time REAL NOT NULL) WITHOUT ROWID;
