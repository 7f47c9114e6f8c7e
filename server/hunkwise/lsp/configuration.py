"""The editor's settings: those that it pushed or we pulled, over its `initializationOptions`."""

from __future__ import annotations

from typing import Any

from lsprotocol import types

from hunkwise.lsp.session import Session
from hunkwise.settings import Settings

_SECTION = "hunkwise"


class Configuration:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._client = session.client
        self._options = _own_section(self._client.said("initializationOptions")) or {}
        self._turn = 0
        """Counts pushes and pulls, so that a slow answer cannot undo a later one."""
        session.workspace.editor_settings = self._options

    def start(self) -> None:
        """Pull the settings, and ask to hear of changes: some clients tell only those who ask."""
        if self._client.has("workspace.didChangeConfiguration.dynamicRegistration"):
            method = types.WORKSPACE_DID_CHANGE_CONFIGURATION
            params = {"registrations": [{"id": method, "method": method, "registerOptions": {}}]}
            self._session.spawn(self._client.ask(types.CLIENT_REGISTER_CAPABILITY, params))
        if self._client.has("workspace.configuration"):
            self._start_pull()

    def changed(self, params: dict[str, Any]) -> None:
        pushed = params.get("settings")
        if (section := _own_section(pushed)) is not None:
            self._use(section)
        elif self._client.has("workspace.configuration"):
            self._start_pull()
        elif pushed == {}:
            self._use({})

    def _start_pull(self) -> None:
        self._turn += 1
        self._session.spawn(self._pull(self._turn))

    async def _pull(self, turn: int) -> None:
        question = {"items": [{"section": _SECTION}]}
        answer = await self._client.ask(types.WORKSPACE_CONFIGURATION, question)
        if turn == self._turn and answer and isinstance(answer, list):
            self._use(answer[0] if isinstance(answer[0], dict) else {})

    def _use(self, section: dict[str, object]) -> None:
        self._turn += 1
        # Many clients copy their settings into the options. A copy must go when its setting does.
        self._options = {k: value for k, value in self._options.items() if section.get(k) != value}
        settings, workspace = self._options | section, self._session.workspace
        if settings != workspace.editor_settings:
            workspace.editor_settings = settings
            self._session.renew(self._session.documents.values())


def _own_section(settings: object) -> dict[str, object] | None:
    """Find our settings, bare or under `hunkwise` or `settings`. None if nothing is for us."""
    if isinstance(settings, dict) and "settings" in settings:
        settings = settings["settings"]
    if not isinstance(settings, dict):
        return None
    if _SECTION in settings:
        return settings[_SECTION] if isinstance(settings[_SECTION], dict) else {}
    return settings if settings.keys() & Settings._fields else None
