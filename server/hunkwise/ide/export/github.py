"""A review as the JSON body of GitHub's "create a review for a pull request"."""

from __future__ import annotations

import json

from hunkwise.ide.export.file_history import Stretch
from hunkwise.ide.export.page import GITHUB_LIMIT
from hunkwise.ide.export.prose import as_written, shortened
from hunkwise.ide.export.pull_request import PullRequest
from hunkwise.ide.export.report import report
from hunkwise.ide.export.submission import Export, File, Submission
from hunkwise.syntax.model import Side
from hunkwise.wording import count

_SIDES = {Side.OLD: "LEFT", Side.NEW: "RIGHT"}
_COMMAND = 'gh api --method POST "repos/{owner}/{repo}/pulls/NUMBER/reviews" --input FILE'


def as_github(submission: Submission) -> Export:
    """A note with no line in the pull request's diff goes in the body."""
    pull = PullRequest(submission.review.analysis)
    comments, elsewhere = [], []
    for placed in submission.review.notes:
        first, last = placed.first, placed.last
        if first is not None and last is not None and (stretch := pull.find(first, last)):
            comments.append(_comment(stretch, placed.note.text))
        else:
            elsewhere.append(placed)
    review = {
        **({"commit_id": pull.head} if pull.head else {}),
        "event": submission.decision.name,
        "body": report(submission, elsewhere),
        "comments": comments,
    }
    advice = ["Put the pull request's number for NUMBER."]
    if elsewhere:
        advice.append(f"The body has {count(len(elsewhere), 'note')} with no line in its diff.")
    if not pull.head:
        advice.append("The diff has no full commit id, so GitHub will take the latest commit.")
    text = json.dumps(review, indent=2, ensure_ascii=False) + "\n"
    return Export([File("review.json", text)], _COMMAND, advice)


def _comment(stretch: Stretch, text: str) -> dict[str, object]:
    path, start, end = stretch
    return {
        "path": path,
        **({"start_side": _SIDES[start.side], "start_line": start.number} if start != end else {}),
        "side": _SIDES[end.side],
        "line": end.number,
        "body": shortened(as_written(text), GITHUB_LIMIT - 1),
    }
