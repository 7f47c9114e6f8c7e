"""Settings from the editor: its options, what it pushes, and what it answers when asked."""

import pytest

from support.client import Refused

BAD = "--- a/f\n+++ b/f\n@@ -1 +1,5 @@\n-a\n+b\n"
ASK = "workspace/configuration"
ERROR, WARNING, HINT = 1, 2, 4


def level(name):
    return {"rules": {"hunk-count": name}}


def start(launch, options=None, **workspace):
    capabilities = {"textDocument": {"diagnostic": {}}, "workspace": workspace}
    server = launch().start(None, capabilities, initializationOptions=options)
    if workspace.get("configuration"):
        server.wait_for(ASK)
    return server


def severity(server):
    server.request("workspace/symbol", {"query": ""})  # By its answer, ours has been taken in.
    [item] = server.ask("diagnostic", server.open("untitled:1", BAD))["items"]
    return item["severity"]


def push(server, settings):
    server.notify("workspace/didChangeConfiguration", {"settings": settings})
    return severity(server)


def pull(server, answer):
    server.answers[ASK] = answer
    server.notify("workspace/didChangeConfiguration", {"settings": None})
    server.wait_for(ASK)
    return severity(server)


@pytest.mark.parametrize("can_pull", [False, True])
def test_options_outlast_notifications_that_do_not_name_them(launch, can_pull):
    server = start(launch, level("hint"), configuration=can_pull)
    server.answers[ASK] = [None]
    for settings in ({}, None, [], {"pylsp": {"rules": 1}}, {"hunkwise": {"wheels": "w"}}):
        assert push(server, settings) == HINT, settings


@pytest.mark.parametrize("wrap", [lambda own: own, lambda own: {"hunkwise": own}])
def test_a_pushed_setting_holds_until_it_is_removed(launch, wrap):
    server = start(launch, level("hint"))
    assert push(server, wrap(level("warning"))) == WARNING
    assert push(server, {"pylsp": {}}) == WARNING
    assert push(server, wrap({})) == HINT


@pytest.mark.parametrize("nothing", [None, {}])
@pytest.mark.parametrize(
    ("options", "left"), [(None, ERROR), (level("hint"), HINT), (level("warning"), ERROR)]
)
def test_removing_a_pulled_setting_takes_effect(launch, options, left, nothing):
    server = start(launch, options, configuration=True)
    assert pull(server, [level("warning")]) == WARNING
    assert pull(server, Refused({"code": -32603, "message": "Busy"})) == WARNING
    assert pull(server, [nothing]) == left


def test_a_late_answer_does_not_undo_a_push(launch):
    capabilities = {"textDocument": {"diagnostic": {}}, "workspace": {"configuration": True}}
    server = launch().start(None, capabilities)
    server.answers[ASK] = [None]
    assert push(server, level("warning")) == WARNING
    server.wait_for(ASK)
    assert severity(server) == WARNING


def test_the_server_registers_for_changes_where_it_may(launch):
    server = start(launch, didChangeConfiguration={"dynamicRegistration": True})
    [registration] = server.wait_for("client/registerCapability")["registrations"]
    assert registration["method"] == "workspace/didChangeConfiguration"
