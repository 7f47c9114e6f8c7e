"""What Python source does, read without ever running it."""
