// Asks for a wheel: one in the workspace, any file, or a release to download.

import { type QuickPickItem, Uri, window, workspace } from "vscode";

import { withoutIcons } from "./text";

type Choice = QuickPickItem & { wheel?: string };

const MOST_WHEELS = 500;
const RELEASE = /^[A-Za-z0-9][\w.-]*==[\w.!+-]+$/;
const ARCHIVE = /\.(whl|tar\.gz)$/;
const FILTERS = { "Wheels and sdists": ["whl", "gz", "tgz", "bz2", "xz", "zip"] };
const BROWSE: Choice = { label: "$(folder-opened) Browse…", alwaysShow: true };

async function inWorkspace(): Promise<Choice[]> {
  const uris = await workspace.findFiles("**/*.{whl,tar.gz}", undefined, MOST_WHEELS);
  return uris
    .map((uri) => ({ label: withoutIcons(workspace.asRelativePath(uri)), wheel: uri.toString() }))
    .sort((a, b) => a.label.localeCompare(b.label, undefined, { numeric: true }));
}

function choose(title: string, found: Choice[]): Promise<Choice | undefined> {
  const picker = window.createQuickPick<Choice>();
  picker.title = title;
  picker.placeholder = "Choose a wheel, or type name==version to download one";
  picker.items = [...found, BROWSE];
  picker.onDidChangeValue((value) => {
    const wheel = value.trim();
    const download = { label: wheel, description: "Download from the package index", wheel };
    if (RELEASE.test(wheel)) {
      picker.items = [download];
    } else if (!picker.items.includes(BROWSE)) {
      picker.items = [...found, BROWSE];
    }
  });
  return new Promise((resolve) => {
    picker.onDidAccept(() => {
      resolve(picker.selectedItems[0]);
      picker.hide();
    });
    picker.onDidHide(() => {
      resolve(undefined);
      picker.dispose();
    });
    picker.show();
  });
}

/** A wheel as the server takes it, or undefined if the user backs out. */
export async function pickWheel(title: string): Promise<string | undefined> {
  const choice = await choose(title, await inWorkspace());
  if (choice !== BROWSE) {
    return choice?.wheel;
  }
  const chosen = await window.showOpenDialog({ title, filters: FILTERS });
  return chosen?.[0]?.toString();
}

/** The wheels selected in the Explorer, from a menu command's arguments. */
export function selectedWheels([clicked, selected]: unknown[]): string[] {
  const uris: unknown[] = Array.isArray(selected) ? selected : [clicked];
  return uris
    .filter((uri) => uri instanceof Uri && ARCHIVE.test(uri.path))
    .map(String);
}
