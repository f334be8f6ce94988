-- A row for each check of a shell call or of `handrail verify`.
CREATE TABLE evidence (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run TEXT NOT NULL,  -- shared by the checks of one call, and the same when a hook is run again
    position INTEGER NOT NULL,
    source TEXT NOT NULL,  -- hook, verify, or stand-in: the hook's record of a `handrail verify` that left none
    tool_use_id TEXT,
    project TEXT NOT NULL,
    worktree TEXT NOT NULL,
    session_id TEXT NOT NULL,
    actor TEXT NOT NULL,
    claim_id INTEGER,
    command TEXT NOT NULL,
    program TEXT NOT NULL,
    call TEXT NOT NULL,  -- the whole text that the check was part of
    identity TEXT NOT NULL,  -- the same for runs that check the same thing
    whole TEXT NOT NULL,  -- the identity of this check without its arguments
    standing TEXT NOT NULL,  -- how the call's exit status bears on it
    result TEXT NOT NULL,
    exit_code INTEGER,
    note TEXT NOT NULL,
    output_sha256 TEXT NOT NULL,
    excerpt TEXT NOT NULL,
    tree TEXT,  -- the content id of what was tested, or NULL with the reason in `doubt`
    doubt TEXT NOT NULL,
    started REAL NOT NULL,
    time REAL NOT NULL,
    awaited TEXT,  -- the output file of a background run that has not ended
    sources TEXT,  -- the fingerprint of the sources when such a run was launched
    UNIQUE (run, position)
);
CREATE INDEX evidence_by_project ON evidence (project);
CREATE INDEX evidence_by_session ON evidence (session_id);
CREATE INDEX evidence_by_claim ON evidence (claim_id) WHERE claim_id IS NOT NULL;
CREATE INDEX evidence_failures ON evidence (worktree, time) WHERE result = 'fail';
CREATE INDEX evidence_awaited ON evidence (session_id) WHERE awaited IS NOT NULL;
CREATE INDEX evidence_of_verify ON evidence (worktree, started) WHERE source = 'verify';
