"""What git knows, asked of git itself."""
