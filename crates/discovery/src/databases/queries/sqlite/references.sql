-- A key that names no column means the primary key.
SELECT t.name, k."from",
       k."table" || coalesce('.' || coalesce(k."to", (SELECT name FROM pragma_table_info(k."table") WHERE pk = k.seq + 1)), '')
FROM (SELECT name FROM sqlite_master WHERE type = 'table' AND sql NOT LIKE 'CREATE VIRTUAL %') t, pragma_foreign_key_list(t.name) k
