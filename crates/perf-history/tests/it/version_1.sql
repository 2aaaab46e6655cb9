-- A store of version 1. Every later release must read it.
PRAGMA application_id = 1634431080;
PRAGMA user_version = 1;
CREATE TABLE runs (id INTEGER PRIMARY KEY, branch TEXT NOT NULL, commit_id TEXT NOT NULL, UNIQUE (branch, commit_id)) STRICT;
CREATE TABLE series (
    id INTEGER PRIMARY KEY, model TEXT NOT NULL, setting TEXT NOT NULL, batch TEXT NOT NULL,
    metric TEXT NOT NULL, unit TEXT NOT NULL, direction TEXT NOT NULL CHECK (direction IN ('lower', 'higher', '')),
    UNIQUE (model, setting, batch, metric, unit, direction)
) STRICT;
CREATE TABLE points (
    id INTEGER PRIMARY KEY, series INTEGER NOT NULL REFERENCES series, run INTEGER NOT NULL REFERENCES runs,
    value REAL NOT NULL, UNIQUE (run, series, value)
) STRICT;
INSERT INTO runs VALUES (1, 'main', 'a'), (2, 'main', 'b');
INSERT INTO series VALUES (1, 'net', 'int8', '4', 'cycles', 'cycles', 'lower');
INSERT INTO points VALUES (1, 1, 2, 20.0), (2, 1, 1, 10.0);
