MATCH (r:PrivacyRuling {key: $key}) DELETE r
RETURN count(*) AS deleted
