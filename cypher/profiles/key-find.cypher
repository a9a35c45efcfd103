SHOW INDEXES YIELD name, labelsOrTypes WHERE labelsOrTypes = ['ValuesKey'] RETURN name
