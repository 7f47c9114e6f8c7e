// Asks which packages of a lock diff to approve, and has the server record them.

import { window } from "vscode";

import type { Place } from "../protocol";
import type { Server } from "../server";
import { withoutIcons } from "../text";

/** Only the package under the cursor starts out ticked, so a hasty Enter approves no other. */
export async function approvePackages(server: Server, place: Place): Promise<void> {
  const { uri, currentLine, packages } = await server.execute("packages", place);
  const choices = packages
    .filter(({ approvable, name }) => approvable && name)
    .map((listed) => ({
      listed,
      label: withoutIcons(listed.label),
      description: listed.detail,
      picked: listed.line === currentLine,
    }));
  if (!choices.length) {
    throw new Error("No package here can be approved: none is new, or the lock is contradicted.");
  }
  const chosen = await window.showQuickPick(choices, {
    title: "Approve Packages (1/2)",
    placeHolder: "Tick those that you have reviewed",
    canPickMany: true,
  });
  if (!chosen?.length) {
    return;
  }
  const note = await window.showInputBox({
    title: "Approve Packages (2/2)",
    prompt: "A note for the record, or none",
    ignoreFocusOut: true,
  });
  if (note !== undefined) {
    const picks = chosen.map(({ listed }) => listed);
    await server.execute("approve", { uri, packages: picks, note, show: true });
  }
}
