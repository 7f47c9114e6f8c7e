"""The fuzzer's targets. Each has `SEEDS`, and `exercise`, which raises where it finds a fault."""
