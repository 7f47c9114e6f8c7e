// The picker of changed files, which leads with the signals.

import { type QuickPickItem, QuickPickItemKind, window } from "vscode";

import type { Place } from "../protocol";
import { withoutIcons } from "../text";
import { commitsOf, factsOf, groupsOf, iconOf, joined, leftOut, SIGNAL_ICON } from "./labels";
import { atLine, type Overview, placeOf } from "./review";

type Choice = QuickPickItem & { place?: Place };

function section(label: string, choices: Choice[]): Choice[] {
  return choices.length ? [{ label, kind: QuickPickItemKind.Separator }, ...choices] : [];
}

export async function pickChangedFile(overview: Overview): Promise<Place | undefined> {
  const signals = overview.signals.map(({ message, line }) => ({
    label: withoutIcons(message),
    iconPath: SIGNAL_ICON,
    place: atLine(overview.uri, line),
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
        place: placeOf(overview.uri, file),
      })),
    ),
  );
  const choice = await window.showQuickPick([...section("Signals", signals), ...files], {
    placeHolder: joined("Go to a signal or a changed file", leftOut(overview)),
    matchOnDescription: true,
  });
  return choice?.place;
}
