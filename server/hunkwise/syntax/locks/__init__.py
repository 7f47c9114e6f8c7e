"""Reads lock files: uv.lock, poetry.lock, pylock.toml and pinned requirements."""
