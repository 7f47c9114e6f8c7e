// The commands of the palette, the keys and the menus. Their ids have a middle part, because the
// language client registers the server's own, such as `hunkwise.nextHunk`, for code lenses.

import { type CommentReply, commands, Disposable, window } from "vscode";

import type { Place } from "./protocol";
import { approvePackages } from "./review/approving";
import { askForExport } from "./review/export";
import { Item } from "./review/items";
import type { Notes } from "./review/notes";
import { pickChangedFile, pickGroup } from "./review/picker";
import type { Review } from "./review/review";
import type { NoteComment } from "./review/threads";
import type { Server } from "./server";
import { showError, withoutIcons } from "./text";
import { pickWheel, selectedWheels } from "./wheelPicker";

type Handlers = Record<string, (...args: unknown[]) => unknown>;
type Step = "nextHunk" | "previousHunk" | "nextFile" | "previousFile" | "nextUnviewed";

function mention(message: string): void {
  window.setStatusBarMessage(withoutIcons(message), 4000);
}

/** Each starts from where the one before left the cursor, however fast the keys come. */
function atCursor(server: Server, review: Review, notes: Notes): Handlers {
  let last: Promise<unknown> = Promise.resolve();
  const inTurn = (act: (here: Place) => Promise<unknown>) => () => {
    const done = last.then(async () => act(await review.here()));
    last = done.catch(() => undefined).then(() => server.showing.settled);
    return done;
  };
  const step = (name: Step, atEnd: string) =>
    inTurn(async (here) => {
      if (!(await server.execute(name, { ...here, show: true }))) {
        mention(atEnd);
      }
    });
  return {
    "go.nextHunk": step("nextHunk", "No next hunk"),
    "go.previousHunk": step("previousHunk", "No previous hunk"),
    "go.nextFile": step("nextFile", "No next file"),
    "go.previousFile": step("previousFile", "No previous file"),
    "go.nextUnviewed": step("nextUnviewed", "All files are viewed"),
    "review.sideBySide": inTurn((here) => server.execute("sideBySide", { ...here, show: true })),
    "review.toggleViewed": inTurn(async (here) => {
      const { path, viewed } = await server.execute("markViewed", here);
      mention(`Marked ${path ?? "the file"} as ${viewed ? "viewed" : "not viewed"}`);
    }),
    "review.note": inTurn(() => notes.start()),
  };
}

function reviewing(server: Server, review: Review): Handlers {
  const goTo = (place: Place) =>
    place.path || place.index !== undefined
      ? server.execute(place.path ? "openFile" : "openSignal", { ...place, show: true })
      : server.showing.place(place.uri, place.position);
  return {
    "go.place": (place) => goTo(place as Place),
    "go.changedFile": async () => {
      const place = await pickChangedFile(await review.load((await review.whole()).uri));
      return place && goTo(place);
    },
    "review.toggleGroup": async () => {
      const group = await pickGroup(await review.load((await review.whole()).uri));
      return group && server.execute("markViewed", group);
    },
    "review.approve": async () => approvePackages(server, await review.here()),
    "review.export": async () => {
      const { uri } = await review.whole();
      const choices = await askForExport();
      return choices && server.execute("exportReview", { uri, ...choices, show: true });
    },
  };
}

/** The buttons of a comment thread. */
function threads(notes: Notes): Handlers {
  return {
    "note.add": (reply) => notes.add(reply as CommentReply),
    "note.edit": (comment) => {
      notes.edit(comment as NoteComment);
    },
    "note.save": (comment) => notes.save(comment as NoteComment),
    "note.cancel": (target) => notes.cancel(target as CommentReply | NoteComment | undefined),
    "note.delete": (comment) => notes.remove(comment as NoteComment),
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
    "row.completeDiff": onRow((place) => server.execute("completeDiff", { ...place, show: true })),
    "row.approve": onRow((place) => approvePackages(server, place)),
    "row.removeNote": onRow(
      (place, { noteId }) => noteId && server.execute("setNote", { ...place, id: noteId }),
    ),
  };
}

function wheels(server: Server, review: Review): Handlers {
  return {
    "wheels.fetch": async () =>
      server.execute("fetchWheels", { ...(await review.whole()), show: true }),
    "wheels.fetchAll": async () =>
      server.execute("fetchWheels", { ...(await review.whole()), all: true, show: true }),
    "wheels.completeDiff": async () =>
      server.execute("completeDiff", { ...(await review.whole()), show: true }),
    "wheels.compare": async (...args) => {
      const [first, second] = selectedWheels(args);
      const older = first ?? (await pickWheel("The old wheel"));
      const newer = older && (second ?? (await pickWheel("The new wheel")));
      if (older && newer) {
        // Two selected wheels are in no order, so the server puts the lower version first.
        const ordered = Boolean(second);
        await server.execute("compareWheels", { old: older, new: newer, ordered, show: true });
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

export function registerCommands(server: Server, review: Review, notes: Notes): Disposable {
  const handlers: Handlers = {
    ...atCursor(server, review, notes),
    ...threads(notes),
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
