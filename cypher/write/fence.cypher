// Goes before each statement of a project's writer, which becomes the body of a subquery.
// Setting the epoch locks the lane until the commit, so a takeover waits for this statement and precedes all later ones.
MATCH (lane:Lease {key: $lane})
SET lane.epoch = lane.epoch
WITH lane WHERE lane.epoch = $epoch
