-- dialect: sqlite
-- about: a trigger, an upsert, json_each and the usual way of rebuilding a table

CREATE TABLE note (id INTEGER PRIMARY KEY, body, tags TEXT, size AS (length(body)));
CREATE TABLE hist (note, was);
CREATE TABLE tag (name TEXT PRIMARY KEY, last_note, first_note) WITHOUT ROWID;
CREATE TRIGGER keep AFTER UPDATE OF body ON note WHEN old.tags IS NOT NULL BEGIN
    INSERT OR REPLACE INTO hist VALUES (new.id, old.body);
END;
INSERT INTO tag (name, first_note) SELECT j.value, note.id FROM note, json_each(note.tags) j WHERE true
ON CONFLICT (name) DO UPDATE SET last_note = excluded.first_note;
CREATE TEMP TABLE t AS SELECT size AS n FROM main.note;
CREATE TABLE sizes_new (n);
INSERT INTO sizes_new SELECT * FROM temp.t;
ALTER TABLE sizes_new RENAME TO sizes;

-- expect: note.size <- note.body
-- expect: hist.note <- note.id
-- expect: hist.was <- note.body
-- expect: tag.name <- note.tags
-- expect: tag.last_note <- note.id
-- expect: sizes.n <- note.size, ?sizes_new.n
-- influences: hist <- note.tags
