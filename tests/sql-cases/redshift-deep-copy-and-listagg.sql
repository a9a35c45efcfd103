-- dialect: redshift
-- about: a deep copy is renamed over its source's twin, with LISTAGG, DECODE and a merge that removes duplicates

CREATE TABLE s.tag (post INT, tag VARCHAR(9), kind INT);
CREATE TABLE s.post_tags (post INT, tags VARCHAR(99), label VARCHAR(9));
CREATE TABLE s.mirror (post INT, tags VARCHAR(99), label VARCHAR(9));
BEGIN;
CREATE TABLE s.post_tags_tmp (LIKE s.post_tags INCLUDING DEFAULTS);
INSERT INTO s.post_tags_tmp SELECT post, LISTAGG(tag, ',') WITHIN GROUP (ORDER BY tag), DECODE(MAX(kind), 1, 'a', 'b') FROM s.tag GROUP BY 1;
ALTER TABLE s.post_tags RENAME TO post_tags_old;
ALTER TABLE s.post_tags_tmp RENAME TO post_tags;
DROP TABLE s.post_tags_old;
COMMIT;
MERGE INTO s.mirror USING s.post_tags p ON s.mirror.post = p.post REMOVE DUPLICATES;

-- expect: s.post_tags.tags <- s.tag.tag, ?s.post_tags_tmp.tags
-- expect: s.post_tags.label <- s.tag.kind, ?s.post_tags_tmp.label
-- expect: s.mirror.label <- s.post_tags.label
