-- +goose Up
CREATE TABLE jobs (
    id       INTEGER PRIMARY KEY,
    example  INTEGER NOT NULL REFERENCES examples (id),
    state    TEXT NOT NULL,
    round    INTEGER NOT NULL DEFAULT 1,
    attempts INTEGER NOT NULL DEFAULT 0,
    error    TEXT NOT NULL DEFAULT '',
    variants INTEGER NOT NULL DEFAULT 0,
    created  INTEGER NOT NULL,
    due      INTEGER NOT NULL
);
CREATE UNIQUE INDEX jobs_one_waiting ON jobs (example) WHERE state = 'waiting';
CREATE INDEX jobs_by_state ON jobs (state, due);
