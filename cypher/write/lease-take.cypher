// The first lane says who holds the lease. It is locked before it is read.
MERGE (head:Lease {key: $lanes[0]})
SET head.epoch = coalesce(head.epoch, 0)
WITH head WHERE coalesce(head.until, 0) < timestamp() OR head.holder = $holder
SET head.holder = $holder, head.until = timestamp() + $term, head.epoch = head.epoch + 1
WITH head.epoch AS epoch
CALL (epoch) {
  UNWIND tail($lanes) AS key
  MERGE (lane:Lease {key: key})
  SET lane.epoch = epoch
}
RETURN epoch
