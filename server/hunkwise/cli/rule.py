"""`hunkwise rule`."""

import textwrap
from argparse import Namespace

from hunkwise.rules import reference
from hunkwise.rules.engine import RULES, unknown_rule
from hunkwise.settings import SettingsError


def run(options: Namespace) -> int:
    if options.markdown:
        print(reference.reference(), end="")
    elif not options.name:
        for rule in RULES.values():
            print(f"{rule.name:<27} {rule.severity:<8} {rule.summary}")
    elif rule_found := RULES.get(options.name):
        for paragraph in reference.paragraphs(rule_found):
            print(textwrap.fill(paragraph, 80), end="\n\n")
        if rule_found.example:
            print(f"For example:\n\n{textwrap.indent(rule_found.example, '    ')}")
    else:
        raise SettingsError(unknown_rule(options.name))
    return 0
