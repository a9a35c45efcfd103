// While this node is there, no lineal starts on the store.
MERGE (:Restoring)
