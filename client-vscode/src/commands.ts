// The commands of the palette, the keys and the menus. Their ids have a middle part, because the
// language client registers the server's own, such as `hunkwise.nextHunk`, for code lenses.

import { commands, Disposable, window, workspace } from "vscode";

import { keepActiveDiff } from "./client";
import type { Place } from "./protocol";
import { Item } from "./review/items";
import { pickChangedFile } from "./review/picker";
import { type Review, reveal } from "./review/review";
import type { Server } from "./server";
import { showError } from "./text";
import { pickWheel, selectedWheels } from "./wheelPicker";

type Handlers = Record<string, (...args: unknown[]) => unknown>;
type Step = "nextHunk" | "previousHunk" | "nextFile" | "previousFile" | "nextUnviewed";

function mention(message: string): void {
  window.setStatusBarMessage(message, 4000);
}

function motions(server: Server, review: Review): Handlers {
  const step = (name: Step, atEnd: string) => async () => {
    const found = await server.execute(name, review.here());
    if (found) {
      await reveal({ uri: found.uri, position: found.range.start });
    } else {
      mention(atEnd);
    }
  };
  return {
    "go.nextHunk": step("nextHunk", "No next hunk"),
    "go.previousHunk": step("previousHunk", "No previous hunk"),
    "go.nextFile": step("nextFile", "No next file"),
    "go.previousFile": step("previousFile", "No previous file"),
    "go.nextUnviewed": step("nextUnviewed", "All files are viewed"),
    "go.changedFile": async () => pickChangedFile(await review.load(review.here().uri)),
    "go.place": (place) => reveal(place as Place),
  };
}

function reviewing(server: Server, review: Review): Handlers {
  return {
    "review.sideBySide": () => server.execute("sideBySide", { ...review.here(), show: true }),
    "review.toggleViewed": async () => {
      const { viewed } = await server.execute("markViewed", review.here());
      mention(viewed ? "Marked as viewed" : "Marked as not viewed");
    },
    "review.note": async () => {
      const place = review.here();
      const notes = await server.execute("notes", place);
      const text = await window.showInputBox({
        prompt: "A note on this line. Leave it empty to remove the note.",
        value: notes.find((note) => note.line === place.position?.line)?.text,
      });
      if (text !== undefined) {
        await server.execute("setNote", { ...place, text });
      }
    },
    "review.export": async () => {
      const { markdown } = await server.execute("exportReview", review.here());
      await keepActiveDiff();
      const report = await workspace.openTextDocument({ language: "markdown", content: markdown });
      await window.showTextDocument(report);
    },
  };
}

/** The buttons on a row of the tree. A click that meets a redraw comes without its row. */
function rows(server: Server): Handlers {
  const onRow = (act: (place: Place, item: Item) => unknown) => (item: unknown) => {
    if (item instanceof Item && item.place) {
      return act(item.place, item);
    }
    mention("The list has just changed; click again");
    return undefined;
  };
  return {
    "row.sideBySide": onRow((place) => server.execute("sideBySide", { ...place, show: true })),
    "row.removeNote": onRow(
      (place, { noteId }) => noteId && server.execute("setNote", { ...place, id: noteId }),
    ),
  };
}

function wheels(server: Server, review: Review): Handlers {
  return {
    "wheels.fetch": () => server.execute("fetchWheels", review.here()),
    "wheels.completeDiff": () => server.execute("completeDiff", { ...review.here(), show: true }),
    "wheels.compare": async (...args) => {
      const [first, second] = selectedWheels(args);
      const older = first ?? (await pickWheel("The old wheel"));
      const newer = older && (second ?? (await pickWheel("The new wheel")));
      if (older && newer) {
        await server.execute("compareWheels", { old: older, new: newer, show: true });
      }
    },
    "wheels.openRecord": async (clicked) => {
      const wheel = selectedWheels([clicked])[0] ?? (await pickWheel("The wheel"));
      if (wheel) {
        await server.execute("openRecord", { wheel, show: true });
      }
    },
  };
}

export function registerCommands(server: Server, review: Review): Disposable {
  const handlers: Handlers = {
    ...motions(server, review),
    ...reviewing(server, review),
    ...rows(server),
    ...wheels(server, review),
    "server.restart": () => server.restart(),
    "server.showLog": () => {
      server.log.show();
    },
  };
  return Disposable.from(
    ...Object.entries(handlers).map(([name, handler]) =>
      commands.registerCommand(`hunkwise.${name}`, async (...args: unknown[]) => {
        try {
          await handler(...args);
        } catch (error) {
          showError(error);
        }
      }),
    ),
  );
}
