// The items of the Changed files tree: signals, the files in reading order, then notes.

import {
  type Command,
  ThemeIcon,
  TreeItem,
  TreeItemCheckboxState,
  TreeItemCollapsibleState,
} from "vscode";

import type { ChangedFile, Note, Place, Signal } from "../protocol";
import { factsOf, groupsOf, iconOf, joined, SIGNAL_ICON } from "./labels";
import { atLine, type Overview, placeOf } from "./review";

/** A label's folder and its name, which may be a move such as `{a.py → b.py}`. */
const FOLDER_AND_NAME = /^((?:[^{}→]|\{[^{}]*\})*)\/((?:[^/{}→]|\{[^{}]*\})+)$/;

export class Item extends TreeItem {
  children: Item[] = [];
  place?: Place;
  noteId?: string;
  /** For a group of files, what names it to the server. */
  group?: { uri: string; group: string };
}

function item(label: string, fields: Partial<Item>): Item {
  return Object.assign(new Item(label), fields);
}

function goTo(place: Place): Command {
  return { title: "Go to", command: "hunkwise.go.place", arguments: [place] };
}

function checkbox(viewed: boolean): TreeItem["checkboxState"] {
  const { Checked, Unchecked } = TreeItemCheckboxState;
  return { state: viewed ? Checked : Unchecked, tooltip: viewed ? "Viewed" : "Not viewed" };
}

function signalItem(uri: string, { message, line }: Signal): Item {
  return item(message, { iconPath: SIGNAL_ICON, command: goTo(atLine(uri, line)) });
}

function fileItem(uri: string, file: ChangedFile): Item {
  const [, folder, name = file.label] = FOLDER_AND_NAME.exec(file.label) ?? [];
  const place = placeOf(uri, file);
  return item(name, {
    description: joined(folder, factsOf(file)),
    tooltip: `${file.label}\n${joined(file.status, factsOf(file))}`,
    iconPath: iconOf(file),
    checkboxState: checkbox(file.viewed),
    contextValue: "file",
    command: goTo(place),
    place,
  });
}

function noteItem(uri: string, note: Note): Item {
  return item(note.text, {
    description: note.line === null ? (note.absence ?? "") : `line ${note.line + 1}`,
    tooltip: `${note.text}\n${note.lineText}`,
    iconPath: new ThemeIcon("note"),
    contextValue: "note",
    command: note.line === null ? undefined : goTo(atLine(uri, note.line)),
    place: { uri },
    noteId: note.id,
  });
}

export function itemsOf({ uri, signals, files, notes }: Overview): Item[] {
  const { Collapsed, Expanded } = TreeItemCollapsibleState;
  const group = (name: string, children: Item[], fields: Partial<Item> = {}) =>
    item(name, { id: `${uri} ${name}`, children, collapsibleState: Expanded, ...fields });

  const groups = [
    group(
      "Signals",
      signals.map((signal) => signalItem(uri, signal)),
    ),
    ...groupsOf(files).map(([name, members]) => {
      const viewed = members.filter((file) => file.viewed).length;
      const children = members.map((file) => fileItem(uri, file));
      return group(name, children, {
        description: `${viewed}/${members.length}`,
        checkboxState: checkbox(viewed === members.length),
        group: { uri, group: name },
        collapsibleState: members[0]?.collapsed ? Collapsed : Expanded,
      });
    }),
    group(
      "Notes",
      notes.map((note) => noteItem(uri, note)),
    ),
  ];
  return groups.filter(({ children }) => children.length);
}
