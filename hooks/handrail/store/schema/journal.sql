-- How far each session has read the stream. `previous` lets a call that is run again give the same answer.
CREATE TABLE stream_cursors (
    session_id TEXT PRIMARY KEY,
    project TEXT,  -- the first one that the session worked in
    seen INTEGER NOT NULL,
    previous INTEGER NOT NULL,
    call TEXT NOT NULL,
    time REAL NOT NULL
) WITHOUT ROWID;

-- What a transcript cannot tell about its session: that it was a bot, was headless, or had drafts switched off.
CREATE TABLE session_roles (
    session_id TEXT NOT NULL,
    role TEXT NOT NULL,
    transcript TEXT NOT NULL,
    time REAL NOT NULL,
    PRIMARY KEY (session_id, role)
) WITHOUT ROWID;

CREATE TABLE fold_marks (
    session_id TEXT PRIMARY KEY,
    transcript TEXT NOT NULL,
    line INTEGER NOT NULL DEFAULT 0,  -- everything up to here is journaled
    offset INTEGER NOT NULL DEFAULT 0,
    wrapped_up INTEGER NOT NULL DEFAULT 0,
    drafted_size INTEGER NOT NULL DEFAULT 0,  -- the transcript's size when it was last looked at for a draft
    time REAL NOT NULL
) WITHOUT ROWID;

CREATE TABLE idle_waiters (session_id TEXT PRIMARY KEY, call TEXT NOT NULL, time REAL NOT NULL) WITHOUT ROWID;
