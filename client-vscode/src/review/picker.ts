// Pickers: of a changed file, with the signals first, and of a group.

import { type QuickPickItem, QuickPickItemKind, window } from "vscode";

import type { Place } from "../protocol";
import { withoutIcons } from "../text";
import { type Item, itemsOf } from "./items";
import {
  commitsOf,
  factsOf,
  filesIn,
  groupsOf,
  iconOf,
  joined,
  leftOut,
  SIGNAL_ICON,
} from "./labels";
import { type Overview, placeOf, placeOfSignal } from "./review";

type Choice = QuickPickItem & { place?: Place };

function section(label: string, choices: Choice[]): Choice[] {
  return choices.length ? [{ label, kind: QuickPickItemKind.Separator }, ...choices] : [];
}

export async function pickChangedFile(overview: Overview): Promise<Place | undefined> {
  const packages = overview.packages ?? [];
  const signals = overview.signals.map((signal) => ({
    label: withoutIcons(signal.message),
    description: packages.find(({ line }) => line === signal.packageLine)?.name ?? undefined,
    iconPath: SIGNAL_ICON,
    place: placeOfSignal(overview.uri, signal),
  }));
  const sections = commitsOf(overview).flatMap(([commit, members]): ReturnType<typeof groupsOf> =>
    commit ? [[withoutIcons(commit.label), members]] : groupsOf(members),
  );
  for (const inside of packages) {
    sections.push([withoutIcons(inside.label), filesIn(overview.files, inside)]);
  }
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

/** One of the view's groups or commits, since the keys cannot tick a row's checkbox. */
export async function pickGroup(overview: Overview): Promise<Item["group"]> {
  const choices = itemsOf(overview).flatMap(({ label, description, group }) =>
    group && typeof label === "string" && typeof description === "string"
      ? { label: withoutIcons(label), description, group }
      : [],
  );
  const placeHolder = "Mark all its files as viewed, or as not viewed if they all are";
  return (await window.showQuickPick(choices, { placeHolder }))?.group;
}
