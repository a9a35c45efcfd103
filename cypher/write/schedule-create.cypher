CREATE (s:Schedule:InProject) SET s += $schedule
