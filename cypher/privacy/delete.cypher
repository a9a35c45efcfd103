UNWIND $rows AS key
MATCH (d:PersonalData {key: key}) DELETE d
