"""Editor features, as plain data. Nothing here knows the protocol."""
