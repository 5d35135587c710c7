-- +goose Up
CREATE TABLE questions (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    token     TEXT NOT NULL UNIQUE,
    platform  TEXT NOT NULL,
    channel   TEXT NOT NULL,
    thread    TEXT NOT NULL,
    message   TEXT NOT NULL,
    place     TEXT NOT NULL,
    user      TEXT NOT NULL,
    text      TEXT NOT NULL,
    via       TEXT NOT NULL,
    received  INTEGER NOT NULL,

    outcome   TEXT NOT NULL DEFAULT '',
    context   TEXT NOT NULL DEFAULT 'null',
    answer    TEXT NOT NULL DEFAULT 'null',

    verdict   TEXT NOT NULL DEFAULT '',
    by        TEXT NOT NULL DEFAULT '',
    decided   INTEGER NOT NULL DEFAULT 0,
    note      TEXT NOT NULL DEFAULT '',
    example   INTEGER NOT NULL DEFAULT 0,
    decisions INTEGER NOT NULL DEFAULT 0,
    referrer  TEXT NOT NULL DEFAULT '',
    referred  INTEGER NOT NULL DEFAULT FALSE,

    -- A question is due until the platform shows its latest revision.
    revision  INTEGER NOT NULL DEFAULT 1,
    shown     INTEGER NOT NULL DEFAULT 0,
    delivery  TEXT NOT NULL DEFAULT 'null',

    UNIQUE (platform, channel, message)
);
CREATE INDEX questions_by_thread ON questions (platform, channel, thread, id);
CREATE INDEX questions_by_user ON questions (platform, user, received);
CREATE INDEX questions_due ON questions (platform, channel, thread, id) WHERE shown < revision;
CREATE INDEX questions_referred ON questions (id) WHERE referred;
CREATE INDEX questions_approved ON questions (example) WHERE verdict IN ('approved', 'corrected');
