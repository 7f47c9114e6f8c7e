"""Facts about a release that a reviewer should learn first. They are never verdicts."""
