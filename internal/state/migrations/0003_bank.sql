-- +goose Up
CREATE TABLE examples (
    id            INTEGER PRIMARY KEY,
    question      TEXT NOT NULL,
    folded        TEXT NOT NULL, -- the question's words in lower case, for look-up
    thread        TEXT NOT NULL, -- JSON
    query         TEXT NOT NULL,
    decomposition TEXT NOT NULL, -- JSON
    origin        TEXT NOT NULL,
    state         TEXT NOT NULL,
    findings      TEXT NOT NULL, -- JSON
    unplaced      TEXT NOT NULL, -- JSON
    note          TEXT NOT NULL,
    parent        INTEGER REFERENCES examples (id),
    mutation      TEXT NOT NULL,
    data_version  TEXT NOT NULL,
    digest        TEXT NOT NULL,
    decided_by    TEXT NOT NULL,
    decided_at    INTEGER NOT NULL,
    version       INTEGER NOT NULL, -- of the bank, when the row last changed
    read_with     TEXT NOT NULL DEFAULT '' -- the reader that gave its rows in meanings
);
CREATE INDEX examples_by_question ON examples (folded);
CREATE INDEX examples_by_query ON examples (query);
CREATE INDEX examples_by_state ON examples (state, read_with);
CREATE INDEX examples_by_parent ON examples (parent) WHERE parent IS NOT NULL;
CREATE INDEX examples_by_version ON examples (version);

CREATE TABLE terms (
    example    INTEGER NOT NULL REFERENCES examples (id),
    phrase     TEXT NOT NULL,
    table_name TEXT NOT NULL,
    condition  TEXT NOT NULL,
    meaning    TEXT NOT NULL,
    PRIMARY KEY (example, phrase)
) WITHOUT ROWID;

CREATE TABLE meanings (
    meaning TEXT NOT NULL,
    example INTEGER NOT NULL REFERENCES examples (id),
    PRIMARY KEY (meaning, example)
) WITHOUT ROWID;
CREATE INDEX meanings_by_example ON meanings (example);

CREATE TABLE bank_version (version INTEGER NOT NULL);
INSERT INTO bank_version VALUES (0);
