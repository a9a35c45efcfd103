-- dialect: redshift
-- about: PartiQL over SUPER, and MERGE with REMOVE DUPLICATES

CREATE TABLE ev (id INT, body SUPER) DISTKEY (id);
CREATE TABLE attr (ref INT, val VARCHAR(99));
CREATE TEMP TABLE st (LIKE attr);
INSERT INTO st SELECT e.id, v::VARCHAR FROM ev e, UNPIVOT e.body.props AS v AT k;
MERGE INTO attr USING st ON attr.ref = st.ref REMOVE DUPLICATES;

-- expect: attr.ref <- ev.id
-- expect: attr.val <- ev.body
