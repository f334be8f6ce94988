-- When each shell call ran. A file that changed in that time is taken to be that call's work.
CREATE TABLE shell_spans (
    session_id TEXT NOT NULL,
    started REAL NOT NULL,
    ended REAL NOT NULL,
    worktree TEXT NOT NULL,
    checked INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (session_id, started)
) WITHOUT ROWID;
CREATE INDEX shell_spans_unchecked ON shell_spans (session_id) WHERE NOT checked;
CREATE INDEX shell_spans_by_end ON shell_spans (ended);
