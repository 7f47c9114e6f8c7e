"""The language server protocol. Only this layer knows pygls and lsprotocol."""
