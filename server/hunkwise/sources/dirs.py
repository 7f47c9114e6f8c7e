"""The folders in which Hunkwise keeps its own files."""

import os
from pathlib import Path


def cache_folder() -> Path:
    """Holds only what can be made again."""
    if chosen := os.environ.get("HUNKWISE_CACHE_DIR"):
        return Path(chosen)
    import platformdirs

    return platformdirs.user_cache_path("hunkwise", appauthor=False)


def state_folder() -> Path:
    """Holds what the user wrote: viewed marks and notes."""
    if chosen := os.environ.get("HUNKWISE_STATE_DIR"):
        return Path(chosen)
    import platformdirs

    return platformdirs.user_state_path("hunkwise", appauthor=False)


def wheel_cache() -> Path:
    return cache_folder() / "wheels"


def receipt_cache() -> Path:
    """Holds which index served which of the cached wheels."""
    return cache_folder() / "receipts"
