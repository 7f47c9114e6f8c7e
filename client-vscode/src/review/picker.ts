// The picker of changed files, which leads with the signals.

import { type QuickPickItem, QuickPickItemKind, window } from "vscode";

import { withoutIcons } from "../text";
import { commitsOf, factsOf, groupsOf, iconOf, joined, leftOut, SIGNAL_ICON } from "./labels";
import { atLine, type Overview, reveal } from "./review";

type Choice = QuickPickItem & { line?: number };

function section(label: string, choices: Choice[]): Choice[] {
  return choices.length ? [{ label, kind: QuickPickItemKind.Separator }, ...choices] : [];
}

export async function pickChangedFile(overview: Overview): Promise<void> {
  const signals = overview.signals.map(({ message, line }) => ({
    label: withoutIcons(message),
    iconPath: SIGNAL_ICON,
    line,
  }));
  const sections = commitsOf(overview).flatMap(([commit, members]): ReturnType<typeof groupsOf> =>
    commit ? [[withoutIcons(commit.label), members]] : groupsOf(members),
  );
  const files = sections.flatMap(([name, members]) =>
    section(
      name,
      members.map((file) => ({
        label: withoutIcons(file.label),
        description: joined(factsOf(file), file.viewed && "viewed"),
        iconPath: iconOf(file),
        line: file.line,
      })),
    ),
  );
  const choice = await window.showQuickPick([...section("Signals", signals), ...files], {
    placeHolder: joined("Go to a signal or a changed file", leftOut(overview)),
    matchOnDescription: true,
  });
  if (choice?.line !== undefined) {
    await reveal(atLine(overview.uri, choice.line));
  }
}
