CREATE TABLE tasks (
    project TEXT NOT NULL,
    name TEXT NOT NULL,
    title TEXT NOT NULL,
    patterns TEXT NOT NULL,
    required TEXT NOT NULL,
    depends TEXT NOT NULL,
    blocked TEXT,  -- the reason
    created REAL NOT NULL,
    submitted REAL,
    PRIMARY KEY (project, name)
);

CREATE TABLE plans (project TEXT PRIMARY KEY, path TEXT NOT NULL, sha256 TEXT NOT NULL, approved REAL NOT NULL);
