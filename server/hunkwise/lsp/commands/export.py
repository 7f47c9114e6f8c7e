"""The command that writes a review out."""

from __future__ import annotations

from hunkwise.ide.locations import View
from hunkwise.ide.report import report
from hunkwise.lsp.commands.call import Call


async def export_review(call: Call) -> dict[str, object]:
    def work() -> str:
        own = call.diff.renewed()  # One that no edit can make stale.
        return report(own.context.storage().review(), own.source.name, own.findings())

    text = await call.session.run(work, slow=True)
    location = (
        await call.open(lambda: View("review.md", text, lambda: text))
        if call.get("show", bool, False)
        else None
    )
    return {"markdown": text, "uri": location and location.uri}
