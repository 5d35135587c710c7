-- +goose Up

-- The vectors of the bank's questions and sub-questions, by a hash of the text.
CREATE TABLE vectors (
    encoder TEXT NOT NULL,
    text    BLOB NOT NULL,
    vector  BLOB NOT NULL,
    PRIMARY KEY (encoder, text)
);

-- What a model wrote for a question. A row serves only the version of the data, notes and bank
-- that it was made on.
CREATE TABLE model_answers (
    key     TEXT PRIMARY KEY,
    version TEXT NOT NULL,
    at      INTEGER NOT NULL, -- Unix milliseconds; the retention period applies
    outcome TEXT NOT NULL
);
CREATE INDEX model_answers_version ON model_answers (version);
