"""Real bytes behind one protocol. Only this layer touches files, archives and the network."""
