// A ruling that is in the way stays, and so does this.
UNWIND $rows AS row
MATCH (r:PrivacyRuling {key: row.from}) WHERE NOT EXISTS { (:PrivacyRuling {key: row.set.key}) }
SET r += row.set
